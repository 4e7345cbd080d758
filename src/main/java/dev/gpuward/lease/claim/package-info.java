/** Recognises programs that gpuward did not start, by the rules of the config. */
@NullMarked
package dev.gpuward.lease.claim;

import org.jspecify.annotations.NullMarked;
