/** Rules for machines whose GPU is driven by Windows: WSL, and Windows itself. */
@NullMarked
package dev.gpuward.doctor.windows;

import org.jspecify.annotations.NullMarked;
