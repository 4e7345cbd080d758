/**
 * Programs and libraries, read in byte ranges and never run: what they need, and their GPU code.
 */
@NullMarked
package dev.gpuward.stack.binary;

import org.jspecify.annotations.NullMarked;
