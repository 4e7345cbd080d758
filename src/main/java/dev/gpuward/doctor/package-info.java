/** Says why a GPU does not work: the engine that weighs the rules, and what they conclude. */
@NullMarked
package dev.gpuward.doctor;

import org.jspecify.annotations.NullMarked;
