/** Rules about the user's own program, which catch whole kinds of fault. */
@NullMarked
package dev.gpuward.doctor.program;

import org.jspecify.annotations.NullMarked;
