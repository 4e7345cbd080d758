package dev.gpuward.cli;

import dev.gpuward.cli.frame.LenientGroup;
import dev.gpuward.cli.frame.Verb;

/** gpuward config. */
public final class ConfigCommand extends LenientGroup {
  public ConfigCommand() {
    super(
        "config",
        "0..*",
        new Verb(
            "check", "Find mistakes in the config file and in your tables.", ConfigCheck::new));
  }
}
