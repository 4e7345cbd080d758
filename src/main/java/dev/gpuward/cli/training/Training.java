package dev.gpuward.cli.training;

import dev.gpuward.base.Sizes;
import dev.gpuward.cli.Main;
import dev.gpuward.cli.frame.Console;
import dev.gpuward.survey.sample.Model;
import dev.gpuward.survey.sample.Samples;
import dev.gpuward.survey.sample.Sketch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * Runs commands once while the image is built, so that a start-up cache holds their code. A cache
 * is loaded whole, so the commands that must be quickest have small ones of their own.
 */
public final class Training {
  private Training() {}

  /** The argument names the cache: a command, or "all". */
  public static void main(String[] cache) throws IOException, InterruptedException {
    Path folder = Files.createTempDirectory("gpuward-training");
    Path root = plant(folder.resolve("root"));
    if (cache[0].equals("lease")) {
      LeaseTraining.run(folder, root);
    } else if (cache[0].equals("fleet")) {
      FleetTraining.run(folder, root);
    } else {
      read(cache[0], folder, root);
    }
    try (Stream<Path> paths = Files.walk(folder)) {
      for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(path);
      }
    }
    // Exiting loads classes too.
    System.exit(0);
  }

  private static void read(String cache, Path folder, Path root) {
    boolean isGeneral = cache.equals("all");
    var runs = new ArrayList<List<String>>();
    for (String command :
        isGeneral ? List.of("doctor", "gpus", "examine", "storage") : List.of(cache)) {
      Samples.NAMES.forEach(
          sample ->
              runs.addAll(
                  List.of(
                      List.of(command, "--demo", sample),
                      List.of(command, "--json", "--demo", sample))));
      runs.addAll(
          List.of(
              List.of(command),
              List.of(command, "--root", root.toString()),
              List.of(command, "--json", "--root", root.toString())));
    }
    if (isGeneral || cache.equals("doctor")) {
      // The doctor follows the libraries of each stack, and samples have none.
      runs.add(
          List.of(
              "doctor", "--program", System.getProperty("java.home") + "/lib/server/libjvm.so"));
    }
    if (isGeneral) {
      String capture = folder.resolve("capture.tar.gz").toString();
      runs.addAll(
          List.of(
              List.of("doctor", "--help"),
              List.of("capture", "--demo", "-o", capture),
              List.of("doctor", "--from", capture)));
    }
    runs.forEach(words -> Main.run(words, Console.system()));
  }

  /** Two GPUs on disk, as the machine that builds seldom has any. */
  private static Path plant(Path root) throws IOException {
    Sketch sketch =
        Sketch.ubuntu()
            .with(Model.MI300X, Model.MI300X)
            .inContainer()
            .process(9, "python", 0, Sizes.GIB)
            .without(Sketch.gpu(0) + "/product_name")
            .without(Sketch.gpu(1) + "/product_name")
            .file(Sketch.gpu(0) + "/revision", "0x00")
            .file("/etc/vulkan/icd.d/a.json", "{\"ICD\": {\"library_path\": \"libvulkan_lvp.so\"}}")
            .file(
                "/etc/vulkan/icd.d/b.json",
                "{\"ICD\": {\"library_path\": \"/usr/lib/libvulkan_radeon.so\"}}")
            .file("/usr/lib/libvulkan_radeon.so", "")
            .file("/usr/share/libdrm/amdgpu.ids", "74A1,\t00,\tAMD Instinct MI300X")
            .file("/sys/class/drm/card0/device/uevent", "PCI_SLOT_NAME=" + Sketch.address(0))
            .file(
                "/var/lib/dpkg/status",
                "Package: vim\n\nPackage: rocminfo\nStatus: install ok installed\nVersion: 1");
    sketch.capture().root.writeTo(root);
    return root;
  }
}
