/** Expectations, the verdict on one lane, and the grid of all lanes. */
@NullMarked
package dev.gpuward.lane.verdict;

import org.jspecify.annotations.NullMarked;
