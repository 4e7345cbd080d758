/** Takes samples of cards for the scheduler: AMD, NVIDIA, and simulated ones. */
@NullMarked
package dev.gpuward.lease.probe;

import org.jspecify.annotations.NullMarked;
