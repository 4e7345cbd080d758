/** What outlives a daemon: its leases and its latest events. */
@NullMarked
package dev.gpuward.lease.journal;

import org.jspecify.annotations.NullMarked;
