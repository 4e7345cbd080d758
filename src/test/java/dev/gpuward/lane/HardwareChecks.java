package dev.gpuward.lane;

import static dev.gpuward.base.Sizes.GIB;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuward.Machines;
import dev.gpuward.base.JsonValue;
import dev.gpuward.base.Text;
import dev.gpuward.os.Child;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * What the hardware lanes run, on the built image and a real Instinct GPU. Its name keeps it out of
 * other runs: mvn surefire:test -Dtest=HardwareChecks.
 */
class HardwareChecks {
  private static JsonValue gpuward(Object... words) throws Exception {
    var command = new ArrayList<Object>(List.of("target/gpuward/bin/gpuward"));
    command.addAll(List.of(words));
    command.add("--json");
    Child.Output output = Machines.exec(command.toArray());
    assertThat(output.exit()).as(output.stderr()).isLessThan(2);
    return JsonValue.parse("stdout", output.stdout().getBytes(UTF_8));
  }

  private static List<String> texts(JsonValue list, String key) {
    return list.items().stream().map(item -> item.get(key).text()).toList();
  }

  @Test
  void everyGpuHasATargetAndMemory() throws Exception {
    assertThat(gpuward("lane", "platform").get("gpus").items())
        .isNotEmpty()
        .allSatisfy(
            gpu -> {
              assertThat(gpu.get("target").text()).startsWith("gfx");
              assertThat(gpu.get("memory").asLong()).isGreaterThan(16 * GIB);
            });
  }

  @Test
  void theDoctorFindsNoErrorOnAWorkingMachine() throws Exception {
    JsonValue report = gpuward("doctor");

    assertThat(report.get("verdict").text())
        .as("%s", texts(report.get("findings"), "id"))
        .isIn("ready", "degraded");
  }

  @Test
  void aCaptureReplaysAsTheSameMachine(@TempDir Path folder) throws Exception {
    Path capture = folder.resolve("machine.tar.gz");
    assertThat(Machines.exec("target/gpuward/bin/gpuward", "capture", "-o", capture).exit())
        .isZero();

    assertThat(texts(gpuward("gpus", "--from", capture).get("gpus"), "pci"))
        .isNotEmpty()
        .isEqualTo(texts(gpuward("gpus").get("gpus"), "pci"));
    assertThat(gpuward("doctor", "--from", capture).get("verdict").text())
        .isEqualTo(gpuward("doctor").get("verdict").text());
  }

  @Test
  void storageJudgesTheMachinesVolumes() throws Exception {
    List<JsonValue> volumes = gpuward("storage").items("volumes");

    assertThat(volumes).isNotEmpty();
    for (JsonValue volume : volumes) {
      String type = volume.get("fstype").text();
      String mounted =
          Machines.exec(
                  "findmnt",
                  "--noheadings",
                  "--output",
                  "FSTYPE",
                  "--mountpoint",
                  volume.get("mountpoint").text())
              .stdout();
      assertThat(Text.words(mounted)).contains(type);
      if (volume.get("fastpath").text().equals("yes")) {
        assertThat(type).isIn("xfs", "ext4");
      } else {
        assertThat(volume.get("why").text()).isNotBlank();
      }
    }
  }
}
