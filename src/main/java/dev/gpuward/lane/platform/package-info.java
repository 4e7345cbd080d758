/** A lane's platform: its identity, the file that carries it, and the wait for a free GPU. */
@NullMarked
package dev.gpuward.lane.platform;

import org.jspecify.annotations.NullMarked;
