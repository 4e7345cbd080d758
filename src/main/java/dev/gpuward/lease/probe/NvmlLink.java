package dev.gpuward.lease.probe;

import dev.gpuward.gpu.Nvidia;
import dev.gpuward.gpu.NvidiaLibrary;
import dev.gpuward.gpu.PciAddress;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Gap;
import dev.gpuward.host.Undecided;
import dev.gpuward.os.Nvml;
import java.util.Optional;

/** NVML, started on first use and closed when idle, so that a laptop's card can sleep. */
final class NvmlLink implements NvidiaProbe.Link {
  private final Nvml nvml;
  private final PciAddress card;
  private boolean isStarted;

  NvmlLink(Nvml nvml, PciAddress card) {
    this.nvml = nvml;
    this.card = card;
  }

  @Override
  public Nvidia open() throws Undecided {
    if (!isStarted) {
      try {
        nvml.start();
      } catch (Nvml.Refusal e) {
        throw new Undecided(String.valueOf(e.getMessage()));
      }
      isStarted = true;
    }
    return new NvidiaLibrary(nvml, Optional.of(card));
  }

  @Override
  public Fact<Long> used() {
    try {
      return Fact.known(nvml.memory(nvml.device(card.toString())).used(), "NVML");
    } catch (Nvml.Refusal e) {
      return Fact.unknown(Gap.unavailable(String.valueOf(e.getMessage())), "NVML");
    }
  }

  @Override
  public boolean isCostly() {
    return false;
  }

  @Override
  public void close() {
    if (isStarted) {
      isStarted = false;
      nvml.close();
    }
  }
}
