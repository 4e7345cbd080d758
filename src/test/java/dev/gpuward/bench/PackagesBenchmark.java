package dev.gpuward.bench;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** How fast each package starts, against the checkout's image. bench/packages starts it. */
public final class PackagesBenchmark {
  private PackagesBenchmark() {}

  /** Arguments: the launchers of the tarball, the .deb and the zip. Exits 1 if one is too slow. */
  public static void main(String[] launchers) throws Exception {
    double[] times =
        Benchmark.medians(
            Stream.concat(Stream.of("target/gpuward/bin/gpuward"), Arrays.stream(launchers))
                .<Benchmark.Work>map(
                    launcher -> () -> Benchmark.runQuietly(List.of(launcher, "doctor")))
                .toList());
    boolean within = Benchmark.report("the tarball / the checkout", times[1], times[0], 1.1);
    within &= Benchmark.report("the .deb / the checkout", times[2], times[0], 1.1);
    within &= Benchmark.report("the portable zip / the checkout", times[3], times[0], 5);
    System.exit(within ? 0 : 1);
  }
}
