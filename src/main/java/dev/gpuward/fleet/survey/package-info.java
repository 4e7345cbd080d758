/** Many machines at once: who has which finding, and who is the odd one out. */
@NullMarked
package dev.gpuward.fleet.survey;

import org.jspecify.annotations.NullMarked;
