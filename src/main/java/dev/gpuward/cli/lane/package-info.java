/** gpuward lane, and its actions. */
@NullMarked
package dev.gpuward.cli.lane;

import org.jspecify.annotations.NullMarked;
