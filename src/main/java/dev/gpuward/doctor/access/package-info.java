/** Rules about who may open the GPU's device files. */
@NullMarked
package dev.gpuward.doctor.access;

import org.jspecify.annotations.NullMarked;
