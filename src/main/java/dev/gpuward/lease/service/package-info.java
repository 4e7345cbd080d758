/** The daemon as a systemd service. */
@NullMarked
package dev.gpuward.lease.service;

import org.jspecify.annotations.NullMarked;
