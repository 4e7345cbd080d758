/** A node's health, in the forms of Prometheus, Slurm and Kubernetes; and many nodes at once. */
@NullMarked
package dev.gpuward.fleet;

import org.jspecify.annotations.NullMarked;
