package dev.gpuward.cli.frame;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gpuward.base.Failure;
import dev.gpuward.os.SystemError;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import org.jspecify.annotations.Nullable;

/** A stream of results that remembers why a write failed, which a PrintStream does not. */
public final class Output extends PrintStream {
  private @Nullable IOException failure;

  public Output(OutputStream out) {
    super(out, true, UTF_8);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) {
    try {
      out.write(bytes, offset, length);
    } catch (IOException e) {
      failure = e;
      setError();
    }
  }

  /** A reader that has seen enough, such as head, is no failure. */
  public void requireWritten() {
    if (failure != null && !SystemError.is(failure, SystemError.BROKEN_PIPE)) {
      throw Failure.of("the output could not be written", failure);
    }
  }
}
