package dev.gpuward.fleet.slurm;

import dev.gpuward.base.Failure;

/** The name of exactly one node. Slurm would take a list, a range or ALL for many. */
public record NodeName(String text) {
  public NodeName {
    if (!text.matches("\\w[\\w.-]*") || text.equalsIgnoreCase("all")) {
      throw new Failure("\"" + text + "\" is not the name of one Slurm node");
    }
  }

  @Override
  public String toString() {
    return text;
  }
}
