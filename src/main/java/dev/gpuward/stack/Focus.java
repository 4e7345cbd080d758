package dev.gpuward.stack;

import dev.gpuward.base.Failure;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What the user says they mean, where the machine leaves a choice.
 *
 * @param folder a project or an application
 * @param python an interpreter, or its environment
 * @param gpu a PCI address, "cardN" or a gfx target
 */
public record Focus(Optional<HostPath> folder, Optional<HostPath> python, Optional<String> gpu) {
  public static final Focus NONE = new Focus(Optional.empty(), Optional.empty(), Optional.empty());

  /** Refuses a path that is known not to exist, so that a typing error gets no report. */
  void check(Host host) {
    for (HostPath path : Stream.concat(folder.stream(), python.stream()).toList()) {
      if (host.stat(path).isAbsent()) {
        throw new Failure(path + " does not exist on that machine");
      }
    }
    if (folder
        .flatMap(path -> host.stat(path).seen())
        .filter(node -> !node.isDirectory())
        .isPresent()) {
      throw new Failure(
          folder.orElseThrow()
              + " is not a folder. Name a capture with --from, and a Python with --python.");
    }
  }
}
