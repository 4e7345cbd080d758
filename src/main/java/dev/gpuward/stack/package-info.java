/**
 * Installed GPU software (ROCm, torch, Ollama, LM Studio), what it can reach, and the whole
 * machine.
 */
@NullMarked
package dev.gpuward.stack;

import org.jspecify.annotations.NullMarked;
