/** The output of the gpus command. */
@NullMarked
package dev.gpuward.gpu.view;

import org.jspecify.annotations.NullMarked;
