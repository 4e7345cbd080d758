/**
 * The Java API: list GPUs, diagnose a machine, and choose a native runtime. Start with {@link
 * dev.gpuward.api.Gpuward}. This is the one package that stays compatible between releases.
 */
@NullMarked
package dev.gpuward.api;

import org.jspecify.annotations.NullMarked;
