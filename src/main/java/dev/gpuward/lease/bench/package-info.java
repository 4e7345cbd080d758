/** Shows on the user's own hardware that leasing works, and how fast, with a daemon of its own. */
@NullMarked
package dev.gpuward.lease.bench;

import org.jspecify.annotations.NullMarked;
