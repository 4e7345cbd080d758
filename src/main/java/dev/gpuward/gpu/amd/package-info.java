/** AMD GPUs: sysfs, the amdgpu driver, KFD, and which GPUs ROCm shows a program. */
@NullMarked
package dev.gpuward.gpu.amd;

import org.jspecify.annotations.NullMarked;
