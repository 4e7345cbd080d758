/**
 * Knows model servers: how to recognise each, ask whether it is busy, and have it give memory back.
 */
@NullMarked
package dev.gpuward.lease.engine;

import org.jspecify.annotations.NullMarked;
