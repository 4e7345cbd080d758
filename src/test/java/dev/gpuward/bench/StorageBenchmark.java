package dev.gpuward.bench;

import static dev.gpuward.Machines.ubuntu;

import dev.gpuward.base.Screen;
import dev.gpuward.host.Host;
import dev.gpuward.host.Transcript;
import dev.gpuward.storage.StorageReadiness;
import dev.gpuward.storage.view.StorageText;
import dev.gpuward.survey.sample.Disks;
import java.util.List;

/** The storage check's speed as ratios. bench/storage starts it. */
public final class StorageBenchmark {
  private static final String GPUWARD = "target/gpuward/bin/gpuward";

  private StorageBenchmark() {}

  /** Exits 1 if a figure is past its limit. */
  public static void main(String[] arguments) throws Exception {
    double[] whole =
        Benchmark.medians(
            List.of(
                () -> Benchmark.runQuietly(List.of(GPUWARD, "storage")),
                () -> Benchmark.runQuietly(List.of(GPUWARD, "gpus", "--json"))));
    boolean within = Benchmark.report("storage / gpus --json", whole[0], whole[1], 1.5);
    Host large = mounts(1000);
    Host small = mounts(100);
    double[] warm = Benchmark.medians(List.of(() -> check(large), () -> check(small)));
    within &= Benchmark.report("warm storage, 1,000 mounts / 100", warm[0], warm[1], 15);
    System.exit(within ? 0 : 1);
  }

  private static void check(Host host) {
    new StorageText(
            StorageReadiness.of(new Transcript(host), List.of()),
            new Screen(Screen.Abilities.PLAIN))
        .print(false);
  }

  /** Each is on a mirrored logical volume with disks of its own. */
  private static Host mounts(int count) {
    var disks = new Disks(ubuntu());
    for (int i = 0; i < count; i++) {
      disks.mount(
          "/mnt/" + i, "ext4", disks.raidVolume("raid1", disks.nvme("pcie"), disks.nvme("pcie")));
    }
    return disks.finish().host();
  }
}
