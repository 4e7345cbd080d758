package dev.gpuward.base;

import java.nio.file.Path;

/** A mistake in a file, whose line and complaint can be had apart from the message. */
public final class FileFailure extends Failure {
  private static final long serialVersionUID = 1;
  private final int line;
  private final String complaint;

  /**
   * {@code line} is 0 if the whole file is meant. {@code complaint} is such as "is not valid YAML".
   */
  public FileFailure(Path file, int line, String complaint) {
    super(file + (line == 0 ? " " : " line " + line + " ") + complaint);
    this.line = line;
    this.complaint = complaint;
  }

  public int line() {
    return line;
  }

  public String complaint() {
    return complaint;
  }
}
