/** The storage check as text, as JSON, and in the layout of ais-check. */
@NullMarked
package dev.gpuward.storage.view;

import org.jspecify.annotations.NullMarked;
