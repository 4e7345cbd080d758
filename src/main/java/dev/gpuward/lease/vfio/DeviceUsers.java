package dev.gpuward.lease.vfio;

import dev.gpuward.base.Numbers;
import dev.gpuward.base.Text;
import dev.gpuward.gpu.Vendor;
import dev.gpuward.gpu.amd.DrmClient;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Listing;
import dev.gpuward.system.ProcessStat;
import java.util.ArrayList;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * The processes that have a card's device nodes open. To unbind it under them can hang the kernel.
 */
public final class DeviceUsers {
  public record Opener(int pid, String program, String node) {
    @Override
    public String toString() {
      return program + " (pid " + pid + ", " + node + ")";
    }
  }

  private static final Pattern ANY_CARD = Pattern.compile("(card|renderD|nvidia)\\d+");

  private DeviceUsers() {}

  static Listing<Opener> of(PassthroughCheck lending, Host proc) {
    Listing<HostPath> descriptors = proc.descriptors("/dev/*");
    var nodesByPid = new TreeMap<Integer, SortedSet<String>>();
    for (HostPath fdinfo : descriptors.seen()) {
      int pid = DrmClient.pidOf(fdinfo);
      proc.linkName(ProcessStat.file(pid, "fd").resolve(fdinfo.name()))
          .ifKnown()
          .ifPresent(node -> nodesByPid.computeIfAbsent(pid, _ -> new TreeSet<>()).add(node));
    }
    Predicate<String> isOwn = ownNodes(lending);
    Set<String> shared =
        lending.vendor() == Vendor.AMD ? Set.of("kfd") : Set.of("nvidiactl", "nvidia-uvm");
    var openers = new ArrayList<Opener>();
    nodesByPid.forEach(
        (pid, nodes) ->
            nodes.stream()
                .filter(isOwn)
                .findFirst()
                // A node that all cards share counts only for a process that has no other card.
                .or(
                    () ->
                        nodes.stream().noneMatch(ANY_CARD.asMatchPredicate())
                            ? nodes.stream().filter(shared::contains).findFirst()
                            : Optional.empty())
                .ifPresent(
                    node ->
                        openers.add(
                            new Opener(
                                pid,
                                proc.text(ProcessStat.file(pid, "comm")).ifKnown().orElse("?"),
                                node))));
    return new Listing<>(openers, descriptors.whyIncomplete(), descriptors.source());
  }

  private static Predicate<String> ownNodes(PassthroughCheck lending) {
    Host host = lending.host();
    var patterns = new ArrayList<String>();
    Listing<HostPath> drm = host.list(lending.card().folder().resolve("drm"), "*");
    Listing<HostPath> sounds =
        lending
            .functions()
            .flatMap(
                function ->
                    host.list(
                        lending.card().folder().parent().resolve(function.address() + "/sound"),
                        "card*"));
    drm.seen().forEach(node -> patterns.add(Pattern.quote(node.name())));
    sounds
        .seen()
        .forEach(
            sound ->
                patterns.add(
                    "(control|pcm|hw)C"
                        + Pattern.quote(sound.name().substring("card".length()))
                        + "(D.*)?"));
    // If the card's own nodes are not known, any node of that kind may be one of them.
    drm.whyIncomplete().ifPresent(_ -> patterns.add("(card|renderD)\\d+"));
    sounds.whyIncomplete().ifPresent(_ -> patterns.add("(control|pcm|hw)C\\d.*"));
    if (lending.vendor() == Vendor.NVIDIA) {

      patterns.add(
          "nvidia"
              + host.text(
                      HostPath.of("/proc/driver/nvidia/gpus/" + lending.address() + "/information"))
                  .select(
                      text ->
                          Numbers.natural(Text.fields(text, ':').getOrDefault("Device Minor", "")))
                  .ifKnown()
                  .map(String::valueOf)
                  .orElse("\\d+"));
    }
    return Pattern.compile(String.join("|", patterns)).asMatchPredicate();
  }
}
