/** Lanes as text, JSON, Markdown and HTML. */
@NullMarked
package dev.gpuward.lane.view;

import org.jspecify.annotations.NullMarked;
