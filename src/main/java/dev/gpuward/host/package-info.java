/** A machine as data: the questions that can be put to it, and answers that may be unknown. */
@NullMarked
package dev.gpuward.host;

import org.jspecify.annotations.NullMarked;
