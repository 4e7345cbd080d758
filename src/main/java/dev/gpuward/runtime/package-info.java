/**
 * Chooses the native build that fits a machine, asks it for its devices, and runs test
 * computations.
 */
@NullMarked
package dev.gpuward.runtime;

import org.jspecify.annotations.NullMarked;
