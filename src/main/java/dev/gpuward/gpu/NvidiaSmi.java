package dev.gpuward.gpu;

import static java.util.stream.Collectors.joining;

import dev.gpuward.base.Memo;
import dev.gpuward.base.Numbers;
import dev.gpuward.base.Sizes;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Gap;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Programs;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Asks nvidia-smi, whose format carries no promise: any cell may be a text such as "[N/A]". */
final class NvidiaSmi {
  private static final String SOURCE = "nvidia-smi";
  private static final String GPU_QUERY =
      "--query-gpu=index,uuid,pci.bus_id,name,driver_version,compute_cap,memory.total,memory.used,memory.free,mig.mode.current";
  private static final String SENSOR_QUERY =
      "--query-gpu=pci.bus_id,utilization.gpu,temperature.gpu,power.draw";
  private static final String PROCESS_QUERY =
      "--query-compute-apps=gpu_uuid,gpu_bus_id,pid,used_gpu_memory";
  private static final int CELLS_AFTER_NAME = 6;

  record Row(PciAddress pci, String name, String driverVersion, Readings.Pool memory) {}

  record SensorRow(Fact<Long> busyPercent, Fact<Double> celsius, Fact<Double> watts) {}

  private final Host host;
  private final List<PciDevice> devices;
  private final Memo<Listing<Row>> rows =
      new Memo<>(() -> query(GPU_QUERY, 10).collect(NvidiaSmi::row));

  /** Given the NVIDIA devices that sysfs shows, so that those asleep are left alone. */
  NvidiaSmi(Host host, List<PciDevice> devices) {
    this.host = host;
    this.devices = devices;
  }

  Listing<Row> rows() {
    return rows.get();
  }

  Fact<SensorRow> sensors(PciAddress pci) {
    return query(SENSOR_QUERY, 4)
        .find(cells -> PciAddress.parse(cells.getFirst()).filter(pci::equals).isPresent())
        .map(
            cells ->
                new SensorRow(
                    number(cells.get(1)).map(Math::round),
                    number(cells.get(2)),
                    number(cells.get(3))));
  }

  Listing<ProcessMemory> processes() {
    return query(PROCESS_QUERY, 4)
        .collect(
            cells ->
                Fact.known(cells, SOURCE)
                    .parse(
                        _ ->
                            PciAddress.parse(cells.get(1))
                                .flatMap(
                                    pci ->
                                        Numbers.natural(cells.get(2))
                                            .map(
                                                pid ->
                                                    new ProcessMemory(
                                                        pid,
                                                        pci,
                                                        mebibytes(cells.get(3)),
                                                        Fact.absent(SOURCE))))));
  }

  /** A name may hold the separator, so it is what the fixed cells on both sides leave. */
  private static Fact<Row> row(List<String> cells) {
    int after = cells.size() - CELLS_AFTER_NAME;
    return Fact.known(cells.get(2), SOURCE)
        .parse(PciAddress::parse)
        .map(
            pci ->
                new Row(
                    pci,
                    String.join(", ", cells.subList(3, after)),
                    cells.get(after),
                    new Readings.Pool(
                        mebibytes(cells.get(after + 2)), mebibytes(cells.get(after + 3)))));
  }

  private Listing<List<String>> query(String query, int width) {
    var arguments = new ArrayList<>(List.of(query, "--format=csv,noheader,nounits"));
    List<PciDevice> awake = devices.stream().filter(PciDevice::isSafeToAsk).toList();
    if (awake.isEmpty() && !devices.isEmpty()) {
      return Listing.unknown(
          Gap.unavailable("the card is asleep, and nvidia-smi would wake it"), SOURCE);
    }
    if (awake.size() < devices.size()) {
      arguments.add(
          awake.stream()
              .map(device -> device.address().toString())
              .collect(joining(",", "--id=", "")));
    }
    Fact<HostPath> program = Programs.find(host, SOURCE, "/usr/lib/wsl/lib");
    return (devices.isEmpty() ? program : program.expected("nvidia-smi was not found"))
        .flatMap(path -> host.run(path, arguments.toArray(String[]::new)))
        .expand(
            output -> {
              Listing<List<String>> lines =
                  Listing.of(
                          output
                              .stdout()
                              .lines()
                              .filter(line -> !line.isBlank())
                              .map(line -> List.of(line.strip().split(", ", -1)))
                              .toList(),
                          SOURCE)
                      .collect(
                          cells ->
                              Fact.known(cells, SOURCE)
                                  .parse(
                                      _ -> Optional.of(cells).filter(_ -> cells.size() >= width)));
              String complaint =
                  (output.stderr() + "\n" + output.stdout())
                      .strip()
                      .lines()
                      .findFirst()
                      .orElse("exit " + output.exit());
              return output.exit() == 0
                  ? lines
                  : new Listing<>(
                      lines.seen(),
                      Optional.of(Gap.unavailable("nvidia-smi failed: " + complaint)),
                      SOURCE);
            });
  }

  private static Fact<Long> mebibytes(String cell) {
    return number(cell).map(mib -> Math.round(mib * Sizes.MIB));
  }

  private static Fact<Double> number(String cell) {
    return cell.matches("\\d{1,12}(\\.\\d+)?")
        ? Fact.known(Double.valueOf(cell), SOURCE)
        : Fact.unknown(Gap.unavailable("nvidia-smi says " + cell), SOURCE);
  }
}
