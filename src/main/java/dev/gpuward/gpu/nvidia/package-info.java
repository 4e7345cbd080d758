/** NVIDIA GPUs: NVML, nvidia-smi, and which GPUs CUDA shows a program. */
@NullMarked
package dev.gpuward.gpu.nvidia;

import org.jspecify.annotations.NullMarked;
