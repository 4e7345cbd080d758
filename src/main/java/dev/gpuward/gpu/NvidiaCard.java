package dev.gpuward.gpu;

import dev.gpuward.base.Numbers;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Gap;

/** An NVIDIA GPU. sysfs says that it is there; nvidia-smi is run only for the rest. */
final class NvidiaCard implements Gpu {
  private final PciDevice device;
  private final Fact<Integer> card;
  private final NvidiaSmi smi;

  NvidiaCard(PciDevice device, Fact<Integer> card, NvidiaSmi smi) {
    this.device = device;
    this.card = card;
    this.smi = smi;
  }

  @Override
  public Vendor vendor() {
    return Vendor.NVIDIA;
  }

  @Override
  public Fact<PciAddress> pci() {
    return Fact.known(device.address(), device.folder());
  }

  @Override
  public Fact<String> name() {
    return row()
        .map(NvidiaSmi.Row::name)
        .or(() -> device.deviceId().map(id -> "NVIDIA device " + Numbers.toHex(id, 4)));
  }

  @Override
  public Fact<Gfx> gfx() {
    return Fact.absent(device.folder());
  }

  /** The integrated ones, such as the GB10, have no memory of their own to report. */
  @Override
  public Fact<Boolean> integrated() {
    return row().flatMap(row -> row.memory().total()).map(_ -> false);
  }

  @Override
  public Fact<Integer> card() {
    return card;
  }

  @Override
  public Fact<Integer> partitions() {
    return Fact.absent(device.folder());
  }

  @Override
  public Fact<String> driver() {
    return device.driver().or(() -> row().map(_ -> "nvidia"));
  }

  @Override
  public Readings readings() {
    Fact<NvidiaSmi.Row> row = row();
    Fact<NvidiaSmi.SensorRow> sensors = row.flatMap(_ -> smi.sensors(device.address()));
    return new Readings(
        device.asleep(),
        new Readings.Pool(
            row.flatMap(found -> found.memory().total()),
            row.flatMap(found -> found.memory().used())),
        new Readings.Pool(Fact.absent(row.source()), Fact.absent(row.source())),
        sensors.flatMap(NvidiaSmi.SensorRow::busyPercent),
        sensors.flatMap(NvidiaSmi.SensorRow::celsius),
        sensors.flatMap(NvidiaSmi.SensorRow::watts));
  }

  private Fact<NvidiaSmi.Row> row() {
    return smi.rows()
        .find(row -> row.pci().equals(device.address()))
        .orIfAbsent(
            () -> Fact.unknown(Gap.unavailable("nvidia-smi does not list it"), "nvidia-smi"));
  }
}
