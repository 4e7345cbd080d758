/**
 * Lends a card to a virtual machine. gpuward checks and waits; it never switches a driver itself.
 */
@NullMarked
package dev.gpuward.lease.vfio;

import org.jspecify.annotations.NullMarked;
