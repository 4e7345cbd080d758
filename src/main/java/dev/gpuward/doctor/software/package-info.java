/** Rules about variables, frameworks, libraries and packages. */
@NullMarked
package dev.gpuward.doctor.software;

import org.jspecify.annotations.NullMarked;
