/**
 * Other machines, which need only a shell and its usual tools: over ssh, in a container, or in WSL.
 */
@NullMarked
package dev.gpuward.host.shell;

import org.jspecify.annotations.NullMarked;
