/**
 * Calls to the operating system that Java lacks. Each costs start-up time, so ask only when needed.
 */
@NullMarked
package dev.gpuward.os;

import org.jspecify.annotations.NullMarked;
