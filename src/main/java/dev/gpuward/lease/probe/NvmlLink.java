package dev.gpuward.lease.probe;

import dev.gpuward.gpu.PciAddress;
import dev.gpuward.gpu.nvidia.Nvidia;
import dev.gpuward.gpu.nvidia.NvidiaLibrary;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Undecided;
import dev.gpuward.host.UnknownReason;
import dev.gpuward.os.Nvml;
import java.util.List;
import java.util.Optional;

/** NVML, started on first use and closed when idle, so that a laptop's card can sleep. */
final class NvmlLink implements NvidiaProbe.Link {
  private final Nvml nvml;
  private final PciAddress card;
  private final List<NvmlLink> all;
  private volatile boolean isStarted;

  static NvmlLink among(List<NvmlLink> all, Nvml nvml, PciAddress card) {
    all.add(new NvmlLink(all, nvml, card));
    return all.getLast();
  }

  private NvmlLink(List<NvmlLink> all, Nvml nvml, PciAddress card) {
    this.all = all;
    this.nvml = nvml;
    this.card = card;
  }

  @Override
  public Nvidia open() throws Undecided {
    synchronized (all) {
      if (!isStarted) {
        try {
          nvml.start();
        } catch (Nvml.Refusal e) {
          throw new Undecided(String.valueOf(e.getMessage()));
        }
        isStarted = true;
      }
    }
    return new NvidiaLibrary(nvml, Optional.of(card));
  }

  @Override
  public Fact<Long> used() {
    try {
      return Fact.known(nvml.memory(nvml.device(card.toString())).used(), "NVML");
    } catch (Nvml.Refusal e) {
      return Fact.unknown(UnknownReason.unavailable(String.valueOf(e.getMessage())), "NVML");
    }
  }

  @Override
  public boolean isCostly() {
    return false;
  }

  @Override
  public void rest() {
    synchronized (all) {
      if (isStarted) {
        isStarted = false;
        nvml.close();
      }
    }
  }

  /** The library keeps every card that it has touched open until its last user has gone. */
  @Override
  public void evict() {
    if (isStarted) {
      synchronized (all) {
        all.forEach(NvmlLink::rest);
      }
    }
  }
}
