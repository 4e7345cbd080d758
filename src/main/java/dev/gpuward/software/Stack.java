package dev.gpuward.software;

import dev.gpuward.base.Memo;
import dev.gpuward.base.Version;
import dev.gpuward.host.Fact;
import dev.gpuward.host.HostPath;
import dev.gpuward.system.Environment;
import dev.gpuward.system.Service;
import java.util.Optional;
import java.util.function.Supplier;

/** A body of software that brings or uses ROCm, with the environment that it runs in. */
public final class Stack {
  public enum Kind {
    TORCH,
    OLLAMA,
    LM_STUDIO,
    APPLICATION,
    SYSTEM
  }

  private final Kind kind;
  private final String name;
  private final HostPath folder;
  private final Fact<Version> version;
  private final Memo<Targets> targets;
  private final Environment environment;
  private final Optional<Rocm> system;

  Stack(
      Kind kind,
      String name,
      HostPath folder,
      Fact<Version> version,
      Supplier<Targets> targets,
      Environment environment,
      Optional<Rocm> system) {
    this.kind = kind;
    this.name = name;
    this.folder = folder;
    this.version = version;
    this.targets = new Memo<>(targets);
    this.environment = environment;
    this.system = system;
  }

  public Kind kind() {
    return kind;
  }

  public HostPath folder() {
    return folder;
  }

  /** The version of the ROCm that it runs on. */
  public Fact<Version> version() {
    return version;
  }

  public Targets targets() {
    return targets.get();
  }

  public Environment environment() {
    return environment;
  }

  public Optional<Service> service() {
    return environment instanceof Service service ? Optional.of(service) : Optional.empty();
  }

  /** The system's ROCm, if that is what it runs on. */
  public Optional<Rocm> system() {
    return system;
  }

  /** For example "torch 2.9.1+rocm6.4 in /home/sam/venv". */
  @Override
  public String toString() {
    return name;
  }
}
