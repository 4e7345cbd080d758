package dev.gpuward.cli.machine;

import dev.gpuward.cli.frame.LenientGroup;
import dev.gpuward.cli.frame.Verb;

/** gpuward runtime. */
public final class RuntimeCommand extends LenientGroup {
  public RuntimeCommand() {
    super(
        "runtime",
        "0..*",
        new Verb(
            "inspect",
            "Show a native library's backend, its gfx targets and what it needs.",
            RuntimeInspect::new),
        new Verb(
            "select",
            "Choose the build that fits this machine, and say why the others do not.",
            RuntimeSelect::new),
        new Verb(
            "devices",
            "Load a build, and ask it which devices it offers.",
            RuntimeDevicesCommand::new));
  }

  /** Scripts act on these answers, and one that ignored an option would pass for the right one. */
  @Override
  protected boolean mayIgnore(String action, String word) {
    return false;
  }
}
