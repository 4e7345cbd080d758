package dev.gpuward.doctor;

import dev.gpuward.host.HostPath;

/** A change to a machine that is safe to make after consent. Only {@code doctor.fix} makes it. */
public sealed interface Change {
  record JoinGroup(String account, String group) implements Change {}

  record RestartService(String unit) implements Change {}

  record AppendLine(HostPath file, String line) implements Change {}

  /** Takes a variable's assignment out of a shell profile. */
  record RemoveSetting(HostPath file, int line, String variable) implements Change {}
}
