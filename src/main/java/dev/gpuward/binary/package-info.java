/**
 * ELF and PE files: what they need, where the loader finds it, and which GPUs they have code for.
 */
@NullMarked
package dev.gpuward.binary;

import org.jspecify.annotations.NullMarked;
