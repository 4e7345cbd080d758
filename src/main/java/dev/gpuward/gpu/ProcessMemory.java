package dev.gpuward.gpu;

import dev.gpuward.base.Numbers;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Search;

/** The bytes that one process holds on one GPU. */
public record ProcessMemory(int pid, PciAddress pci, Fact<Long> vram, Fact<Long> gtt) {
  private static final Search OWNER = new Search("process-owner", "^Uid:[ \t]*[0-9]+");

  /** The program's short name. Its arguments may hold secrets, and are never read. */
  public Fact<String> program(Host host) {
    return host.text(HostPath.of("/proc/" + pid + "/comm"));
  }

  public Fact<Long> uid(Host host) {
    return host.search(HostPath.of("/proc/" + pid + "/status"), OWNER)
        .findAny()
        .parse(match -> Numbers.decimal(match.text().replace("Uid:", "")));
  }
}
