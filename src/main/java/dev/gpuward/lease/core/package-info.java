/**
 * The scheduler, a pure step function. Time, samples and messages arrive as inputs, and all that it
 * does leaves as effects. Times are milliseconds of a clock that never jumps. Start at {@link
 * dev.gpuward.lease.core.Scheduler}.
 */
@NullMarked
package dev.gpuward.lease.core;

import org.jspecify.annotations.NullMarked;
