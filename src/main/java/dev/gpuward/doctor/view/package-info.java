/** A diagnosis and the catalog as text, JSON and Markdown. */
@NullMarked
package dev.gpuward.doctor.view;

import org.jspecify.annotations.NullMarked;
