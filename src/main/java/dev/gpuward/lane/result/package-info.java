/** Test runners' result files, read as they are and not yet judged. */
@NullMarked
package dev.gpuward.lane.result;

import org.jspecify.annotations.NullMarked;
