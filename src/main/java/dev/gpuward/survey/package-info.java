/** All of a machine's facts at once: examine, capture, and the sample machines. */
@NullMarked
package dev.gpuward.survey;

import org.jspecify.annotations.NullMarked;
