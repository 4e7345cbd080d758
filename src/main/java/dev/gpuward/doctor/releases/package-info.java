/** The rules that report the rows of the table of known-bad releases. */
@NullMarked
package dev.gpuward.doctor.releases;

import org.jspecify.annotations.NullMarked;
