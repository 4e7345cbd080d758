/** Labels for Node Feature Discovery. */
@NullMarked
package dev.gpuward.fleet.kubernetes;

import org.jspecify.annotations.NullMarked;
