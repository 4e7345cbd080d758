/** GitHub workflows: the lanes that they declare, and the contract that they must keep. */
@NullMarked
package dev.gpuward.lane.workflow;

import org.jspecify.annotations.NullMarked;
