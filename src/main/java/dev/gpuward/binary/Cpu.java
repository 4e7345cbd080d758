package dev.gpuward.binary;

import dev.gpuward.host.Fact;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Os;
import java.util.Locale;

/** The names of processor architectures, as uname gives them on Linux. */
public final class Cpu {
  private Cpu() {}

  /** Windows' names and Debian's become uname's. */
  public static String named(String name) {
    String lower = name.toLowerCase(Locale.ROOT);
    return switch (lower) {
      case "amd64", "x64", "x86-64" -> "x86_64";
      case "arm64" -> "aarch64";
      case "i386", "i686" -> "x86";
      default -> lower;
    };
  }

  /** The shell comes first, as an emulated container sees the kernel of another machine. */
  public static Fact<String> of(Host host) {
    Fact<String> told =
        host.os() == Os.WINDOWS
            ? host.variable("PROCESSOR_ARCHITECTURE")
            : host.range(HostPath.of("/bin/sh"), 0, Elf.HEADER)
                .select(Elf::cpuIn)
                .or(() -> host.text(HostPath.of("/proc/sys/kernel/arch")));
    return told.map(Cpu::named).expected("the machine's processor architecture is not known");
  }

  /** Whether a machine can start a program, counting its older and its emulated kinds. */
  static boolean runs(Os os, String machine, String program) {
    return machine.equals(program)
        || (machine.equals("x86_64") && program.equals("x86"))
        || (machine.equals("aarch64") && (os == Os.WINDOWS || program.equals("arm")));
  }
}
