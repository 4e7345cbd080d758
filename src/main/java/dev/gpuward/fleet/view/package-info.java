/** A survey as text and as JSON. */
@NullMarked
package dev.gpuward.fleet.view;

import org.jspecify.annotations.NullMarked;
