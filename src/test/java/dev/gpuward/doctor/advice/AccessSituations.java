package dev.gpuward.doctor.advice;

import static dev.gpuward.Machines.healthy;
import static dev.gpuward.doctor.Case.faulty;
import static dev.gpuward.doctor.advice.Situation.clear;
import static dev.gpuward.doctor.advice.Situation.holds;

import dev.gpuward.host.HostPath;
import dev.gpuward.host.Node;
import dev.gpuward.host.capture.Capture;
import dev.gpuward.survey.sample.FakeMachine;
import java.util.List;
import java.util.stream.Stream;

final class AccessSituations {
  private static final String PODMAN = "/run/.containerenv";
  private static final String LXC = "/run/systemd/container";
  private static final long UNMAPPED = 65534;

  private AccessSituations() {}

  static List<Situation> all() {
    return Stream.concat(
            Stream.of("container-devices", "container-group", "shm-small")
                .flatMap(AccessSituations::underEachRuntime),
            others())
        .toList();
  }

  private static Stream<Situation> underEachRuntime(String id) {
    return Stream.of(
        holds(
            id,
            "in Kubernetes",
            faulty(id).inContainer().variable("KUBERNETES_SERVICE_HOST", "cluster")),
        holds(id, "in Podman", faulty(id).inContainer().file(PODMAN, "")),
        holds(id, "in Apptainer", faulty(id).inContainer().file("/.singularity.d/env", "")),
        holds(id, "in LXC", faulty(id).inContainer().file(LXC, "lxc")));
  }

  private static Stream<Situation> others() {
    return Stream.of(
        holds("container-devices", "no render node", healthy().inContainer().without("/dev/dri")),
        holds("container-group", "in rootless Podman", rootless().file(PODMAN, "")),
        holds("container-group", "in rootless Docker", rootless().inContainer()),
        holds(
            "device-node-mode",
            "in Docker",
            faulty("device-node-mode").inContainer().outsideRenderGroup()),
        holds("device-node-mode", "in LXC", faulty("device-node-mode").file(LXC, "lxc")),
        holds(
            "device-node-mode",
            "outside the group too",
            faulty("device-node-mode").outsideRenderGroup()),
        holds(
            "device-node-mode",
            "for a service, as root",
            faulty("service-user-group")
                .user("root", 0, 0L)
                .device("/dev/kfd", FakeMachine.RENDER, 0640)),
        holds(
            "render-group",
            "an account from a directory",
            faulty("render-group").user("kim", 5000, 5000L)),
        holds("render-group", "a group from a directory", healthy().device("/dev/kfd", 7000, 0660)),
        holds(
            "render-group",
            "in a Slurm job, which changes nothing",
            faulty("render-group").variable("SLURM_JOB_ID", "1")),
        holds(
            "relogin-needed",
            "the account's own group",
            healthy().user("sam", 1000, FakeMachine.RENDER).device("/dev/kfd", 1000, 0660)),
        clear("render-group", "only a new login is needed", faulty("relogin-needed")),
        clear("shm-small", "1 GiB", shm("1048576k")),
        clear("shm-small", "no limit", shm("0k")));
  }

  private static FakeMachine rootless() {
    FakeMachine machine = healthy();
    machine
        .capture()
        .nodes
        .put(
            HostPath.of("/dev/kfd"),
            new Capture.Owned(new Node(Node.Type.CHAR, 0660, UNMAPPED, UNMAPPED), List.of()));
    return machine;
  }

  private static FakeMachine shm(String size) {
    return healthy()
        .file("/proc/self/mountinfo", "9 8 0:6 / /dev/shm rw - tmpfs shm rw,size=" + size);
  }
}
