package dev.gpuward.doctor.advice;

import static dev.gpuward.Machines.healthy;
import static dev.gpuward.Machines.ubuntu;
import static dev.gpuward.Machines.windows;
import static dev.gpuward.Machines.wsl;
import static dev.gpuward.doctor.Case.faulty;
import static dev.gpuward.doctor.advice.Situation.clear;
import static dev.gpuward.doctor.advice.Situation.holds;
import static dev.gpuward.survey.sample.Model.*;

import dev.gpuward.base.Durations;
import dev.gpuward.base.Sizes;
import dev.gpuward.doctor.ServerCases;
import dev.gpuward.machine.Focus;
import dev.gpuward.machine.ServerExpectations;
import dev.gpuward.survey.sample.FakeMachine;
import dev.gpuward.survey.sample.Model;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

final class KernelSituations {
  static final String OS = "/etc/os-release";
  static final List<String> DISTRIBUTIONS =
      List.of("debian", "fedora", "arch", "opensuse", "gentoo");
  private static final String GPU = FakeMachine.gpu(0);
  private static final String BLACKLIST = "/etc/modprobe.d/a.conf";

  private KernelSituations() {}

  static List<Situation> all() {
    return Stream.of(onEachDistribution(), driver(), hardware(), floors(), strixHalo(), servers())
        .flatMap(List::stream)
        .toList();
  }

  private static List<Situation> onEachDistribution() {
    return Stream.of(
            "firmware-missing", "nomodeset", "bar-unassigned", "dkms-on-apu", "firmware-known-bad")
        .flatMap(
            id ->
                DISTRIBUTIONS.stream()
                    .map(
                        name ->
                            holds(
                                id,
                                "on " + name,
                                faulty(id).file(OS, "ID=" + name).file("/etc/default/grub", ""))))
        .toList();
  }

  private static List<Situation> driver() {
    return List.of(
        holds(
            "nomodeset",
            "on Pop!_OS",
            faulty("nomodeset").file(OS, "ID=pop\nID_LIKE=\"ubuntu debian\"")),
        holds(
            "nomodeset", "with systemd-boot", faulty("nomodeset").file("/etc/kernel/cmdline", "")),
        clear(
            "nomodeset", "a GPU is up all the same", healthy().file("/proc/cmdline", "nomodeset")),
        holds("bar-unassigned", "on Pop!_OS", faulty("bar-unassigned").file(OS, "ID=pop")),
        holds(
            "amdgpu-blacklisted",
            "by an option",
            faulty("amdgpu-not-loaded").file("/proc/cmdline", "modprobe.blacklist=amdgpu")),
        holds(
            "amdgpu-blacklisted",
            "by an option that names others",
            faulty("amdgpu-blacklisted")
                .file("/proc/cmdline", "modprobe.blacklist=amdgpu,nouveau")),
        holds("amdgpu-not-loaded", "on Debian", faulty("amdgpu-not-loaded").file(OS, "ID=debian")),
        holds(
            "amdgpu-not-loaded",
            "though installed",
            faulty("amdgpu-not-loaded")
                .file(
                    "/lib/modules/6.14.0-37-generic/modules.dep",
                    "kernel/drivers/gpu/drm/amd/amdgpu/amdgpu.ko:")),
        holds(
            "dkms-not-built",
            "never tried, and blacklisted",
            faulty("dkms-not-built")
                .file("/var/lib/dkms/amdgpu/6.14.14/build/make.log", "")
                .file(BLACKLIST, "blacklist amdgpu")),
        holds(
            "secure-boot-unsigned",
            "on Fedora, and blacklisted",
            faulty("secure-boot-unsigned")
                .file(OS, "ID=fedora")
                .file(BLACKLIST, "blacklist amdgpu")
                .log("other", "Loading of module with unavailable key is rejected")),
        holds(
            "firmware-missing",
            "from the boot image alone",
            faulty("firmware-missing").file("/lib/firmware/amdgpu/psp.bin.zst", "")),
        holds(
            "gpu-other-driver",
            "radeon",
            faulty("gpu-other-driver").link(GPU + "/driver", "../radeon")),
        holds(
            "gpu-other-driver",
            "reserved by an option",
            faulty("gpu-other-driver").file("/proc/cmdline", "iommu=pt vfio-pci.ids=1002:744c")),
        holds(
            "gpu-init-failed",
            "with no compute driver",
            faulty("gpu-init-failed")
                .without("/sys/class/kfd")
                .log("amdgpu 0000:03:00.0: ring ready", "amdgpu 0000:03:00.0: hw_init failed")),
        clear(
            "gpu-init-failed", "another driver has it", faulty("gpu-other-driver").driverLoaded()),
        clear("gpu-init-failed", "too old for ROCm", ubuntu().withDead(HD_7870).driverLoaded()));
  }

  private static List<Situation> hardware() {
    return List.of(
        holds(
            "no-amd-gpu",
            "beside an NVIDIA GPU",
            faulty("no-amd-gpu")
                .file(GPU + "/vendor", "0x10de")
                .file(GPU + "/class", "0x030000")
                .file(GPU + "/device", "0x2684")),
        holds(
            "gpu-unsupported",
            "RDNA 2 on WSL",
            FakeMachine.wsl(RX_6700_XT).rocm("7.2.1", "gfx1030").rocminfo()),
        clear("gpu-unsupported", "RDNA 3 on WSL", wsl().rocminfo()),
        holds(
                "gpu-unsupported",
                "a Vega APU on Windows",
                windows(new Model("Radeon Graphics", 0x1638, 0)))
            .withGpu("gfx90c"),
        clear(
            "gpu-unsupported",
            "a Vega APU on Linux",
            ubuntu().with(new Model("Radeon Graphics", 0x1638, 0))),
        clear(
            "gpu-unsupported",
            "a Vega card on Windows",
            windows(new Model("Radeon RX Vega", 0x687f, 0))),
        holds(
            "bar-unassigned",
            "by its address alone",
            faulty("bar-unassigned").log().file(GPU + "/resource", "0x0 0x0 0x0")),
        holds(
            "pcie-atomics",
            "that no firmware mends",
            faulty("pcie-atomics")
                .log("kfd kfd: amdgpu: skipped device 1002:744c, PCI rejects atomics 730<0")),
        holds(
            "gpu-hang",
            "lost",
            healthy()
                .log(
                    "amdgpu 0000:03:00.0: ring gfx timeout",
                    "amdgpu 0000:03:00.0: device lost from bus!")
                .with(RX_9070_XT)),
        holds(
            "gpu-hang",
            "lost, and not named",
            healthy()
                .log(
                    "amdgpu: GPU Recovery Failed", "amdgpu 0000:03:00.0: GPU reset(1) succeeded!")),
        holds(
            "gpu-hang",
            "four times",
            healthy()
                .log(
                    Stream.of(1, 2, 3, 4)
                        .map(ring -> "amdgpu: ring comp" + ring + " timeout")
                        .toArray(String[]::new))),
        holds("gpu-hang", "lately", hung("ring gfx timeout", "GPU reset(1) succeeded!"))
            .with(since(Durations.HOUR, false)),
        holds("gpu-hang", "long ago, with no recovery", hung("GPU recovery disabled"))
            .with(since(Durations.SECOND, false)),
        holds("gpu-hang", "a desktop's reset", hung("GPU reset begin!", "GPU reset(1) succeeded!")),
        clear("gpu-hang", "a node's reset", hung("GPU reset begin!", "GPU reset(1) succeeded!"))
            .with(since(Durations.HOUR, true)),
        clear("gpu-hang", "a desktop with recovery off", hung("GPU recovery disabled")),
        holds("gpu-hang", "on the card that is named", hung("ring gfx timeout").with(RX_9070_XT))
            .withGpu("card0"),
        clear(
            "numa-balancing",
            "it is off",
            faulty("numa-balancing").file("/proc/sys/kernel/numa_balancing", 0)),
        clear(
            "secure-boot-unsigned",
            "it is off",
            faulty("secure-boot-unsigned")
                .bytes(
                    "/sys/firmware/efi/efivars/SecureBoot-8be4df61", new byte[] {6, 0, 0, 0, 0})),
        holds(
            "firmware-missing",
            "on Rocky",
            faulty("firmware-missing").file(OS, "ID=rocky\nID_LIKE=fedora")),
        holds(
            "kernel-too-old",
            "on a child of Ubuntu",
            faulty("kernel-too-old")
                .file(OS, "ID=pop\nID_LIKE=\"ubuntu debian\"\nVERSION_ID=22.04")),
        holds(
            "iommu-translated",
            "a crowd",
            faulty("iommu-translated")
                .with(RX_7900_XTX)
                .file(FakeMachine.gpu(2) + "/iommu_group/type", "DMA")),
        clear(
            "numa-balancing",
            "Radeons",
            faulty("numa-balancing").file(GPU + "/device", "0x744c").without("/sys/class/kfd")));
  }

  private static List<Situation> floors() {
    var strixPoint = new Model("Radeon 890M", 0x150e, 0);
    return List.of(
        holds("kernel-too-old", "RDNA 3", dead(RX_7900_XTX, "5.19.0")),
        clear("kernel-too-old", "RDNA 3 at its floor", dead(RX_7900_XTX, "6.0")),
        holds("kernel-too-old", "Strix Point", dead(strixPoint, "6.9.0")).withGpu("gfx1150"),
        clear("kernel-too-old", "Strix Point at its floor", dead(strixPoint, "6.10")),
        clear("kernel-too-old", "RDNA 2 has no floor", dead(RX_6700_XT, "5.15.0")),
        holds(
            "kernel-too-old",
            "on a release with no HWE kernel",
            faulty("kernel-too-old").file(OS, "ID=ubuntu\nID_LIKE=debian\nVERSION_ID=25.04")),
        holds("kernel-too-old", "Strix Halo's memory", halo("6.14.0-1017-oem")),
        holds(
            "kernel-too-old",
            "a dead card before Strix Halo's memory",
            halo("6.11.0").withDead(RX_9070_XT)),
        clear("kernel-too-old", "an OEM kernel with the fixes", halo("6.14.0-1018-oem")),
        clear("kernel-too-old", "a later OEM kernel", halo("6.15.0-1-oem")));
  }

  private static List<Situation> strixHalo() {
    return List.of(
        holds(
            "apu-runtime-kernel",
            "an old system ROCm",
            ubuntu().kernel("6.17.0-19-generic").with(STRIX_HALO).rocm("7.10.0", "gfx1151")),
        holds("apu-runtime-kernel", "an old kernel", halo("6.17.0-18-generic")),
        holds(
            "apu-runtime-kernel",
            "an old kernel, from a container",
            halo("6.17.0-10000-generic").inContainer()),
        clear("apu-runtime-kernel", "both halves", halo("6.18.4")),
        clear("apu-runtime-kernel", "another GPU", healthy()),
        holds(
            "dkms-on-apu",
            "rocminfo fails",
            faulty("dkms-on-apu")
                .program("/usr/bin/rocminfo", List.of(), 1, "hsa api call failure")),
        holds("dkms-on-apu", "rocminfo works", faulty("dkms-on-apu").rocminfo("gfx1151")),
        holds(
            "apu-memory-limit",
            "by pages_limit, with DKMS and gttsize",
            faulty("apu-memory-limit")
                .file(GPU + "/mem_info_gtt_total", 110 * Sizes.GIB)
                .file("/sys/module/amdttm/parameters/pages_limit", 8 << 20)
                .file("/sys/module/amdgpu/version", "6.14.14")
                .file("/proc/cmdline", "iommu=pt amdgpu.gttsize=112640")),
        holds(
            "apu-memory-limit",
            "48 GiB",
            faulty("apu-memory-limit").file("/proc/meminfo", "MemTotal: 50331648 kB")),
        clear(
            "apu-memory-limit",
            "16 GiB set aside",
            faulty("apu-memory-limit").file(GPU + "/mem_info_vram_total", 16 * Sizes.GIB)),
        clear(
            "apu-memory-limit",
            "no limit",
            faulty("apu-memory-limit")
                .file(GPU + "/mem_info_gtt_total", 110 * Sizes.GIB)
                .file("/sys/module/ttm/parameters/pages_limit", 0)));
  }

  private static List<Situation> servers() {
    return List.of(
        holds("gpus-missing", "one is dead", ServerCases.server(1).withDead(MI300X))
            .with(expecting(3)),
        holds("gpus-missing", "there is none", ubuntu()).with(expecting(1)),
        holds(
            "firmware-differs",
            "one among six",
            ServerCases.server(6).file(GPU + "/vbios_version", "113-B")),
        holds(
            "firmware-differs",
            "one among five",
            ServerCases.server(5).file(GPU + "/vbios_version", "113-B")),
        holds("xgmi-hive-incomplete", "one card has no bridge", ServerCases.hives(1, 1, 0))
            .with(expecting(3)),
        holds(
                "bad-pages",
                "an old driver",
                ServerCases.server(1).kernel("6.10.0").file(ServerCases.PAGES, "0x1 : 0x1000 : F"))
            .with(expecting(1)),
        holds(
            "bad-pages",
            "the first driver that is believed",
            ServerCases.server(1).kernel("6.11").file(ServerCases.PAGES, "0x1 : 0x1000 : F")));
  }

  private static Focus expecting(int gpus) {
    return Focus.NONE.withExpectations(
        new ServerExpectations(Optional.of(gpus), Optional.empty(), false));
  }

  private static Focus since(long millis, boolean wholeNode) {
    return Focus.NONE.withExpectations(
        new ServerExpectations(Optional.empty(), Optional.of(millis), wholeNode));
  }

  private static FakeMachine hung(String... lines) {
    return healthy()
        .file("/proc/uptime", "200.0 9.0")
        .log(
            Stream.of(lines)
                .map(line -> "[  100.0] amdgpu 0000:03:00.0: " + line)
                .toArray(String[]::new));
  }

  private static FakeMachine dead(Model model, String kernel) {
    return ubuntu().kernel(kernel).withDead(model).driverLoaded();
  }

  private static FakeMachine halo(String kernel) {
    return ubuntu().kernel(kernel).with(STRIX_HALO).rocmTorch("gfx1151");
  }
}
