/** Rules about the hardware, the kernel and the amdgpu driver. */
@NullMarked
package dev.gpuward.doctor.kernel;

import org.jspecify.annotations.NullMarked;
