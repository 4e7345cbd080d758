package dev.gpuward.doctor.fix;

import dev.gpuward.base.Failure;
import java.io.IOException;

/** A change that failed, or that it would not be safe to make. */
public final class Refusal extends Exception {
  private static final long serialVersionUID = 1;

  Refusal(String reason) {
    super(reason);
  }

  Refusal(String attempt, IOException cause) {
    super(attempt + ": " + Failure.reason(cause), cause);
  }
}
