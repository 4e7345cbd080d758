package dev.gpuward.system;

import dev.gpuward.host.Fact;
import dev.gpuward.host.HostPath;

/** The variables that a program starts with: the shell's, or a service's. */
public interface Environment {
  Fact<String> variable(String name);

  /** For example "your shell" or "ollama.service". */
  String owner();

  /** A variable that holds one absolute path; absent if it holds anything else. */
  default Fact<HostPath> path(String name) {
    return variable(name).select(HostPath::parse);
  }
}
