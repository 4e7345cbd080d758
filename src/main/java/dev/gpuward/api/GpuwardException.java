package dev.gpuward.api;

import dev.gpuward.base.Failure;

/** Bad input, such as a broken capture. Its message is one line that names the cause. */
public final class GpuwardException extends RuntimeException {
  private static final long serialVersionUID = 1;

  GpuwardException(Failure cause) {
    super(cause.getMessage(), cause);
  }
}
