/** Leases and events for people, from what the daemon sends. */
@NullMarked
package dev.gpuward.lease.view;

import org.jspecify.annotations.NullMarked;
