/** The text and JSON of the runtime command. */
@NullMarked
package dev.gpuward.stack.runtime.view;

import org.jspecify.annotations.NullMarked;
