package dev.gpuward.cli.frame;

/** One of gpuward's commands. */
public interface Command {
  int FINE = 0;
  int FOUND_FAULT = 1;
  int COULD_NOT = 2;

  /** Declares its examples, options, parameters and exit codes. */
  void describe(Syntax syntax);

  /** The exit code for wrong usage, or when gpuward could not do its job. */
  default int failureCode() {
    return COULD_NOT;
  }

  /** Returns the exit code. */
  int run(Arguments arguments, Console console);
}
