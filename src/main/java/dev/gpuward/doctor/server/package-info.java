/** Faults of machines with many GPUs. */
@NullMarked
package dev.gpuward.doctor.server;

import org.jspecify.annotations.NullMarked;
