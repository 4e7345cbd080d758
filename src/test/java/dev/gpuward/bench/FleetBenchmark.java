package dev.gpuward.bench;

import dev.gpuward.Machines;
import dev.gpuward.base.Text;
import dev.gpuward.doctor.ServerCases;
import dev.gpuward.os.Child;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** The fleet commands' speed, as ratios within one run. docs/fleet.md gives the method. */
public final class FleetBenchmark {
  private static final String GPUWARD = "target/gpuward/bin/gpuward";

  private FleetBenchmark() {}

  /** The argument is an empty folder. Exits 1 if a figure is past its limit. */
  public static void main(String[] arguments) throws Exception {
    double[] times =
        Benchmark.medians(
            Stream.of("doctor", "fleet check", "fleet metrics")
                .<Benchmark.Work>map(
                    words -> () -> Benchmark.runQuietly(Text.words(GPUWARD + " " + words)))
                .toList());
    boolean within = Benchmark.report("fleet check / doctor", times[1], times[0], 1.5);
    within &= Benchmark.report("fleet metrics / doctor", times[2], times[0], 1.5);

    Path scratch = Path.of(arguments[0]);
    within &=
        Benchmark.report(
            "survey of 1,000 captures / of 100", survey(1000, scratch), survey(100, scratch), 15);
    System.exit(within ? 0 : 1);
  }

  /** In milliseconds, for nodes of eight GPUs. */
  private static double survey(int nodes, Path scratch) throws Exception {
    Path folder = Files.createDirectory(scratch.resolve(String.valueOf(nodes)));
    for (int node = 0; node < nodes; node++) {
      Machines.pack(
          ServerCases.server(8).rocm("7.2.1", "gfx942").kernel("6.14.0-" + node % 3 + "-generic"),
          folder.resolve("node" + node + ".tar.gz"));
    }
    long start = System.nanoTime();
    Child.Output output =
        Machines.exec("/usr/bin/time", "-f", "%M", GPUWARD, "fleet", "survey", folder);
    double millis = (System.nanoTime() - start) / 1e6;
    if (output.exit() != 0) {
      throw new IllegalStateException(output.stdout() + output.stderr());
    }
    System.out.println(
        "peak KiB with " + nodes + " captures: " + output.stderr().lines().toList().getLast());
    return millis;
  }
}
