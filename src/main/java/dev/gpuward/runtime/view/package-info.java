/** The screens and JSON of the runtime commands. */
@NullMarked
package dev.gpuward.runtime.view;

import org.jspecify.annotations.NullMarked;
