package dev.gpuward.host;

import java.util.function.Function;

/** Where a machine is read from: this one, a capture, or one far away. */
public interface Source {
  /**
   * Runs a reader on the machine. It may be run several times, as when a file hangs or answers come
   * in batches, so it must have no side effects and must finish its reading before it returns.
   */
  <T> T read(Function<Host, T> reader);

  /** For a host that answers at once. */
  static Source of(Host host) {
    return new Source() {
      @Override
      public <T> T read(Function<Host, T> reader) {
        return reader.apply(new Transcript(host));
      }
    };
  }
}
