/** The machine that gpuward runs on, under any root. */
@NullMarked
package dev.gpuward.host.live;

import org.jspecify.annotations.NullMarked;
