/** gpuward fleet, and its actions. */
@NullMarked
package dev.gpuward.cli.fleet;

import org.jspecify.annotations.NullMarked;
