/**
 * The scheduler's edges in the daemon: the socket, the samplers, the count of members and the
 * signals.
 */
@NullMarked
package dev.gpuward.lease.daemon;

import org.jspecify.annotations.NullMarked;
