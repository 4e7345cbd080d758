/** The wrapper: waits for a lease, runs a command in it, and otherwise stays out of the way. */
@NullMarked
package dev.gpuward.lease.run;

import org.jspecify.annotations.NullMarked;
