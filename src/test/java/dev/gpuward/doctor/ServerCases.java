package dev.gpuward.doctor;

import dev.gpuward.Machines;
import dev.gpuward.host.HostPath;
import dev.gpuward.survey.sample.FakeMachine;
import dev.gpuward.survey.sample.Model;
import java.util.List;

/** Servers, sound and faulty. */
public final class ServerCases {
  public static final String PAGES = FakeMachine.gpu(0) + "/ras/gpu_vram_bad_pages";
  static final String PORT = "/sys/devices/pci0000:00/0000:00:01.1";
  static final String SWITCH = PORT + "/0000:01:00.0";
  static final String CARD = SWITCH + "/0000:02:00.0/" + FakeMachine.address(0);

  private ServerCases() {}

  /** Like cards and no software, as on a node whose jobs bring their own. */
  public static FakeMachine server(int gpus) {
    return fitted(Machines.ubuntu(), gpus);
  }

  private static FakeMachine fitted(FakeMachine machine, int gpus) {
    for (int gpu = 0; gpu < gpus; gpu++) {
      machine
          .with(Model.MI300X)
          .file(FakeMachine.gpu(gpu) + "/subsystem_vendor", "0x1002")
          .file(FakeMachine.gpu(gpu) + "/vbios_version", "113-A")
          .file(FakeMachine.gpu(gpu) + "/ras/umc_err_count", "ue: 0\nce: 4")
          .file(FakeMachine.gpu(gpu) + "/current_compute_partition", "SPX");
    }
    return machine;
  }

  /** A card for each id, in the hive of that id. */
  public static FakeMachine hives(long... ids) {
    FakeMachine machine = server(ids.length);
    for (int gpu = 0; gpu < ids.length; gpu++) {
      String file = "/sys/class/kfd/kfd/topology/nodes/" + (gpu + 1) + "/properties";
      machine.file(
          file,
          machine.host().text(HostPath.of(file)).ifKnown().orElseThrow() + "\nhive_id " + ids[gpu]);
    }
    return machine;
  }

  /** One card with a switch of its own, whose link to an x16 slot has that many lanes. */
  public static FakeMachine slotted(int lanes) {
    FakeMachine machine = Machines.ubuntu();
    for (String device : List.of(PORT, SWITCH, SWITCH + "/0000:02:00.0", CARD)) {
      machine
          .file(device + "/vendor", device.equals(PORT) ? "0x1022" : "0x1002")
          .file(device + "/max_link_width", 16)
          .file(device + "/current_link_width", device.equals(SWITCH) ? lanes : 16);
    }
    return fitted(machine.link(FakeMachine.gpu(0), CARD), 1);
  }

  static List<Case> all() {
    return List.of(
        new Case(
            "bad-pages",
            () -> server(1).file(PAGES, "0x00000001 : 0x00001000 : P"),
            machine -> machine.file(PAGES, "0x00000001 : 0x00001000 : R")),
        new Case("xgmi-hive-incomplete", () -> hives(7, 7, 7, 0), _ -> hives(7, 7, 7, 7)),
        new Case(
            "pcie-link-narrow",
            () -> slotted(8),
            machine -> machine.file(PORT + "/max_link_width", 8)),
        new Case(
            "firmware-differs",
            () -> server(2).file(FakeMachine.gpu(1) + "/vbios_version", "113-B"),
            machine -> machine.file(FakeMachine.gpu(1) + "/subsystem_vendor", "0x1028")),
        new Case(
            "partitions-differ",
            () -> server(2).file(FakeMachine.gpu(1) + "/current_compute_partition", "CPX"),
            machine -> machine.file(FakeMachine.gpu(0) + "/current_compute_partition", "CPX")));
  }
}
