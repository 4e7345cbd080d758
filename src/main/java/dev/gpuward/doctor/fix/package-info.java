/**
 * Every change that gpuward makes to a machine's set-up: shown, recorded, and possible to take
 * back.
 */
@NullMarked
package dev.gpuward.doctor.fix;

import org.jspecify.annotations.NullMarked;
