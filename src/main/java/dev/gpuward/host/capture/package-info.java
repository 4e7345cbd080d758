/**
 * A machine frozen as data: the capture format, its reader and writer, and the host that replays
 * it.
 */
@NullMarked
package dev.gpuward.host.capture;

import org.jspecify.annotations.NullMarked;
