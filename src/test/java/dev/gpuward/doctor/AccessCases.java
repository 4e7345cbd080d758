package dev.gpuward.doctor;

import static dev.gpuward.Machines.healthy;
import static dev.gpuward.Machines.ubuntu;
import static dev.gpuward.survey.sample.Model.RX_7900_XTX;

import dev.gpuward.survey.sample.FakeMachine;
import java.util.List;

final class AccessCases {
  private static final String MOUNTS = "/proc/self/mountinfo";
  private static final String SMALL_SHM = "9 8 0:6 / /dev/shm rw - tmpfs shm rw,size=65536k\n";

  private AccessCases() {}

  static List<Case> all() {
    return List.of(
        new Case(
            "container-devices",
            () -> healthy().inContainer().without("/dev/kfd"),
            machine -> machine.without(FakeMachine.SITE)),
        new Case(
            "selinux-devices",
            () ->
                healthy()
                    .inContainer()
                    .unreadable("/dev/kfd")
                    .file("/proc/self/attr/current", "system_u:system_r:container_t:s0\0"),
            machine -> machine.file("/proc/self/attr/current", "docker-default")),
        new Case(
            "device-node-mode",
            () -> healthy().device("/dev/kfd", 0, 0600),
            machine -> machine.user("root", 0, 0L)),
        new Case(
            "container-group",
            () -> healthy().inContainer().device("/dev/kfd", 148, 0660),
            machine -> machine.user("sam", 1000, 148L, FakeMachine.RENDER)),
        new Case(
            "relogin-needed",
            () -> healthy().user("sam", 1000, 1000L),
            machine -> machine.without(FakeMachine.SITE).ollama("gfx1100")),
        new Case(
            "render-group",
            () -> healthy().outsideRenderGroup(),
            machine ->
                machine
                    .device("/dev/kfd", FakeMachine.RENDER, 0666)
                    .device("/dev/dri/renderD128", FakeMachine.RENDER, 0660, 1000L)),
        new Case(
            "service-user-group",
            () -> ubuntu().with(RX_7900_XTX).ollama("gfx1100").outsideRenderGroup(),
            machine ->
                machine.file(
                    "/etc/systemd/system/ollama.service.d/a.conf",
                    "SupplementaryGroups=video render")),
        new Case(
            "shm-small",
            () -> healthy().file(MOUNTS, SMALL_SHM),
            machine ->
                machine.file(
                    MOUNTS,
                    SMALL_SHM
                        + "10 9 0:7 / /dev/shm rw - tmpfs tmpfs rw\n11 8 0:8 / /dev rw - tmpfs tmpfs rw,size=64k")));
  }
}
