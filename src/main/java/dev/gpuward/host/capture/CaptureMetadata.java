package dev.gpuward.host.capture;

import dev.gpuward.base.Failure;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.UnknownReason;
import java.util.Optional;

/** Reads a file that gpuward itself adds to a capture's tree, to say how the capture was made. */
public final class CaptureMetadata {
  private CaptureMetadata() {}

  /**
   * Empty if the capture has no such file. One that is there and cannot be read is an error, since
   * the capture would give another verdict without it.
   */
  public static Optional<String> read(Host capture, HostPath file) {
    Fact<String> text = capture.text(file);
    Optional<UnknownReason> failure =
        text.whyUnknown().filter(why -> why.kind() != UnknownReason.Kind.NOT_CAPTURED);
    if (failure.isPresent()) {
      throw new Failure("the capture cannot be used: " + failure.get().reason());
    }
    return text.ifKnown();
  }
}
