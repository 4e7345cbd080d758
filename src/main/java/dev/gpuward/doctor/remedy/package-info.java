/** Commands that fit one machine: its package manager, boot loader, shell and Python. */
@NullMarked
package dev.gpuward.doctor.remedy;

import org.jspecify.annotations.NullMarked;
