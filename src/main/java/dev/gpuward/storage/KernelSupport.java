package dev.gpuward.storage;

import dev.gpuward.base.Numbers;
import dev.gpuward.gpu.amd.Kfd;
import dev.gpuward.gpu.amd.KfdNode;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Programs;
import dev.gpuward.host.Search;
import dev.gpuward.host.Undecided;
import dev.gpuward.host.UnknownReason;
import dev.gpuward.knowledge.Floor;
import dev.gpuward.system.Kernel;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What the fastpath needs of the kernel: peer-to-peer DMA, and amdgpu's hook. */
final class KernelSupport {

  private static final long AIS_BIT = 0x40;
  private static final Pattern DKMS_LINE =
      Pattern.compile(
          "amdgpu(?:/|, *)[^-,:]+-(\\d{1,18})(?:\\.[^,:]*)?(?:, *([^,:]+))?(?:[,:].*)?");
  private static final Search OPTION = new Search("p2pdma", "^CONFIG_PCI_P2PDMA=y");
  private static final Search HOOK = new Search("ais-hook", "kfd_ais_rw_file");

  private final Host host;
  private final Kfd kfd;
  private final Fact<String> release;

  KernelSupport(Host host, Kfd kfd) {
    this.host = host;
    this.kfd = kfd;
    this.release = new Kernel(host).release();
  }

  Requirement p2pdma() {
    Fact<Long> build = dkmsBuild();
    Fact<Boolean> bit =
        Fact.derive(
            "KFD",
            () ->
                kfd.gpuNodes().any(KernelSupport::hasAis)
                    ? Fact.known(true, "KFD says that AIS is up on a GPU")
                    : Fact.known(false, "KFD says that AIS is up on no GPU"));
    Fact<Boolean> config = config();
    // Later DKMS builds say in KFD's topology whether AIS came up.
    boolean bitDecides =
        build
            .ifKnown()
            .filter(number -> number >= Floor.Name.DKMS_REPORTS_AIS.floor().version().major())
            .isPresent();
    // Where both agree, it does not matter which one counts.
    boolean isOpen = build.whyUnknown().isPresent() && !bit.ifKnown().equals(config.ifKnown());
    return Requirement.of(
        "p2pdma",
        "Kernel P2PDMA support",
        bitDecides ? bit : isOpen ? build.map(_ -> false) : config,
        bitDecides
            ? "Boot a kernel with CONFIG_PCI_P2PDMA=y, load amdgpu without ais_disabled=1, and look for AIS in dmesg."
            : "Boot a kernel with CONFIG_PCI_P2PDMA=y, such as Ubuntu's "
                + Floor.Name.UBUNTU_KERNEL_WITH_P2PDMA.floor().orLater()
                + ".",
        "Run this on the machine itself, with the running kernel's config or headers installed.");
  }

  static boolean hasAis(KfdNode node) throws Undecided {
    long capability =
        Numbers.decimal(node.properties().getOrDefault("capability", ""))
            .orElseThrow(() -> new Undecided(UnknownReason.garbled(node.folder())));
    return (capability & AIS_BIT) != 0;
  }

  /** The build for the running kernel, else the newest. */
  private Fact<Long> dkmsBuild() {
    return Programs.find(host, "dkms", "/usr/sbin", "/sbin")
        .flatMap(program -> host.run(program, "status", "amdgpu"))
        .select(
            output -> {
              List<Matcher> builds =
                  output.stdout().lines().map(DKMS_LINE::matcher).filter(Matcher::matches).toList();
              List<Matcher> running =
                  builds.stream()
                      .filter(
                          line ->
                              release
                                  .ifKnown()
                                  .filter(name -> name.equals(line.group(2)))
                                  .isPresent())
                      .toList();
              return (running.isEmpty() ? builds : running)
                  .stream().map(line -> Long.valueOf(line.group(1))).max(Comparator.naturalOrder());
            });
  }

  private Fact<Boolean> config() {
    Listing<Fact<Boolean>> configs =
        release
            .expand(
                name ->
                    Listing.of(
                        List.of("/boot/config-" + name, "/lib/modules/" + name + "/build/.config"),
                        name))
            .plus(Listing.of(List.of("/proc/config.gz"), ""))
            .map(HostPath::of)
            .collect(host::existing)
            .map(this::option);
    // Each describes the same kernel, so one that could be read is enough for a no.
    return configs
        .find(Fact::require)
        .or(() -> configs.find(Fact::isKnown))
        .or(configs::findAny)
        .expected("no config of the running kernel was found")
        .flatMap(fact -> fact);
  }

  private Fact<Boolean> option(HostPath file) {
    return Fact.derive(
        file,
        () -> {
          boolean set =
              !(file.name().endsWith(".gz")
                      ? host.searchGzip(file, OPTION)
                      : host.search(file, OPTION))
                  .isEmpty();
          return Fact.known(set, file + (set ? " has" : " lacks") + " CONFIG_PCI_P2PDMA=y");
        });
  }

  Requirement hook() {
    HostPath symbols = HostPath.of("/proc/kallsyms");
    Fact<Boolean> found =
        Fact.derive(
            symbols,
            () -> {
              // The kernel is slow to list its symbols.
              if (host.existing(HostPath.of("/sys/module/amdgpu")).isAbsent()
                  && kfd.present().isAbsent()
                  && host.existing(HostPath.of("/sys/module")).isKnown()) {
                return Fact.known(false, "amdgpu is not loaded");
              }
              boolean has = !host.search(host.existing(symbols).require(), HOOK).isEmpty();
              return Fact.known(has, symbols + (has ? " has " : " lacks ") + HOOK.regex());
            });
    return Requirement.of(
        "amdgpu",
        "amdgpu",
        found,
        "Install and load a recent amdgpu-dkms from AMD.",
        "Run this as root, outside any container.");
  }
}
