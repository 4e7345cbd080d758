/** The GPUs of a machine: what they are, their driver, and who uses their memory. */
@NullMarked
package dev.gpuward.gpu;

import org.jspecify.annotations.NullMarked;
