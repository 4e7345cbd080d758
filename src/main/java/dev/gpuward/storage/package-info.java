/** Whether hipFile can move data straight between a volume and the GPU, and why not. */
@NullMarked
package dev.gpuward.storage;

import org.jspecify.annotations.NullMarked;
