/** Rules about Vulkan, on which many engines run with no ROCm. */
@NullMarked
package dev.gpuward.doctor.vulkan;

import org.jspecify.annotations.NullMarked;
