/** Metrics in Prometheus' text format, and a server for them. */
@NullMarked
package dev.gpuward.fleet.prometheus;

import org.jspecify.annotations.NullMarked;
