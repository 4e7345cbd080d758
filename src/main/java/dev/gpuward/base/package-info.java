/** Sizes, versions, safe text, tables and JSON. It knows nothing of GPUs. */
@NullMarked
package dev.gpuward.base;

import org.jspecify.annotations.NullMarked;
