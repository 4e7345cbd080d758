/** The commands that look at one machine, or mend it. */
@NullMarked
package dev.gpuward.cli.machine;

import org.jspecify.annotations.NullMarked;
