package dev.gpuward.cli.lease;

import dev.gpuward.base.Failure;
import dev.gpuward.cli.frame.Arguments;
import dev.gpuward.cli.frame.Command;
import dev.gpuward.cli.frame.Console;
import dev.gpuward.cli.frame.Flag;
import dev.gpuward.cli.frame.Syntax;
import java.io.IOException;

/** gpuward bench allocation. */
final class BenchAllocation implements Command {
  private static final Flag ALLOW_ALLOCATION = new Flag("--allow-allocation");

  @Override
  public void describe(Syntax syntax) {
    syntax
        .example("gpuward bench allocation", "read the cards and their clients")
        .exit(FOUND_FAULT, "A card cannot be read, or the check failed.")
        .option(ALLOW_ALLOCATION, "Really hand 64 MiB from one child to another.");
    BenchSetup.describe(syntax);
  }

  @Override
  public int run(Arguments arguments, Console console) {
    var check =
        new AllocationCheck(new BenchSetup(Leasing.settings(arguments, console), console), console);
    boolean asJson = arguments.has(Flag.JSON);
    try {
      return arguments.has(ALLOW_ALLOCATION) ? check.allocate(asJson) : check.read(asJson);
    } catch (IOException e) {
      throw Failure.of("the benchmark failed", e);
    }
  }
}
