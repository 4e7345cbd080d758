/** gres.conf, and draining a node. */
@NullMarked
package dev.gpuward.fleet.slurm;

import org.jspecify.annotations.NullMarked;
