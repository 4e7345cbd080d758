/**
 * Listens in an engine's place: holds requests while it is away, and passes them through when it is
 * there.
 */
@NullMarked
package dev.gpuward.lease.front;

import org.jspecify.annotations.NullMarked;
