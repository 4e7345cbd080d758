/** The dated tables of all that changes with hardware and releases, and their reader. */
@NullMarked
package dev.gpuward.knowledge;

import org.jspecify.annotations.NullMarked;
