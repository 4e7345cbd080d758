/** The commands that lease GPU memory. */
@NullMarked
package dev.gpuward.cli.lease;

import org.jspecify.annotations.NullMarked;
