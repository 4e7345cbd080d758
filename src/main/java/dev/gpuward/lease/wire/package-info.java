/** The socket between the daemon and its clients, and the JSON lines that cross it. */
@NullMarked
package dev.gpuward.lease.wire;

import org.jspecify.annotations.NullMarked;
