/** The GPU software that is installed: Python environments, frameworks, ROCm, Vulkan and OpenCL. */
@NullMarked
package dev.gpuward.software;

import org.jspecify.annotations.NullMarked;
