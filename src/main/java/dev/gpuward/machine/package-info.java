/** One machine as the doctor sees it, and what the user asked about it. */
@NullMarked
package dev.gpuward.machine;

import org.jspecify.annotations.NullMarked;
