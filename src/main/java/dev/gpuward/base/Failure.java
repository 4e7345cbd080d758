package dev.gpuward.base;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.util.Locale;

/** Wrong usage or bad input: the command ends with exit 2, and this message is its one line. */
public sealed class Failure extends RuntimeException permits FileFailure {
  private static final long serialVersionUID = 1;

  public Failure(String message) {
    super(message);
  }

  public Failure(String message, Throwable cause) {
    super(message, cause);
  }

  /** For example "cannot read x.tar.gz: permission denied". */
  public static Failure of(String attempt, IOException cause) {
    return new Failure(attempt + ": " + reason(cause), cause);
  }

  /** For a stored file that another release wrote. */
  public static Failure ofFormat(String file, long found, long known) {
    return new Failure(file + " has format " + found + ", and this gpuward reads format " + known);
  }

  /** Why an operation on a file failed, without the path that Java's message repeats. */
  public static String reason(IOException cause) {
    if (cause instanceof NoSuchFileException) {
      return "no such file or folder";
    }
    if (cause instanceof AccessDeniedException) {
      return "permission denied";
    }
    String reason =
        cause instanceof FileSystemException system ? system.getReason() : cause.getMessage();
    return reason == null ? cause.getClass().getSimpleName() : reason.toLowerCase(Locale.ROOT);
  }
}
