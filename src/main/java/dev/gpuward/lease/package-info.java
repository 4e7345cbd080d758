/**
 * Leases GPU memory, so that programs take turns. {@code core} decides; the other packages are its
 * edges.
 */
@NullMarked
package dev.gpuward.lease;

import org.jspecify.annotations.NullMarked;
