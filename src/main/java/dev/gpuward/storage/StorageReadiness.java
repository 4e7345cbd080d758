package dev.gpuward.storage;

import dev.gpuward.base.Failure;
import dev.gpuward.base.Memo;
import dev.gpuward.base.Text;
import dev.gpuward.host.Check;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Links;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Node;
import dev.gpuward.host.Os;
import dev.gpuward.host.Undecided;
import dev.gpuward.host.UnknownReason;
import dev.gpuward.machine.Machine;
import dev.gpuward.system.Mount;
import dev.gpuward.system.Mounts;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * All that the storage check concludes.
 *
 * @param volumes all of them, or those that hold the paths that were asked about
 * @param elsewhere if a path cannot use the fastpath, the mount points that can
 */
public record StorageReadiness(
    List<Requirement> checks,
    Listing<Volume> volumes,
    List<Place> places,
    List<HostPath> elsewhere,
    List<HipLibrary> libraries,
    List<String> virtualFunctions,
    List<String> warnings) {
  /** A path that was asked about. */
  public record Place(HostPath path, Volume volume) {}

  /** A path that does not exist is a {@link Failure}. */
  public static StorageReadiness of(Host host, List<String> paths) {
    if (host.os() != Os.LINUX) {
      throw new Failure("the storage check is for Linux, as hipFile is");
    }
    var machine = new Machine(host);
    var mounts = new Mounts(host);
    var judge = new Volumes(host, mounts);
    var all =
        new Memo<>(
            () -> mounts.all().filter(Mount::isVolume).map(mount -> judge.judge(mount, List.of())));
    var kernel = new KernelSupport(host, machine.gpus().kfd());
    Listing<HipLibrary> libraries = HipLibrary.all(host, machine.loader());
    var fastpathWarnings = new FastpathWarnings(host, machine.gpus());
    List<String> virtual = fastpathWarnings.virtualFunctions();
    var checks =
        new ArrayList<>(List.of(kernel.p2pdma(), HipLibrary.requirement(libraries), kernel.hook()));

    var warnings = new ArrayList<>(fastpathWarnings.warnings(virtual));
    List<Place> places =
        places(
            paths.stream().map(path -> locate(host, path, warnings::add)).toList(), mounts, judge);
    Listing<Volume> volumes =
        paths.isEmpty()
            ? all.get()
            : mounts
                .all()
                .collect(
                    mount ->
                        Fact.of(
                            places.stream()
                                .map(Place::volume)
                                .filter(volume -> volume.mount().id().equals(mount.id()))
                                .findFirst(),
                            Mount.TABLE));
    Requirement capable = capable(volumes, !paths.isEmpty());
    checks.add(capable);
    List<HostPath> elsewhere =
        paths.isEmpty() || capable.isMet()
            ? List.of()
            : all.get()
                .filter(volume -> volume.fastpath() == Fastpath.YES)
                .map(volume -> volume.mount().point())
                .seen();
    return new StorageReadiness(
        checks, volumes, places, elsewhere, libraries.seen(), virtual, warnings);
  }

  private static HostPath locate(Host host, String typed, Consumer<String> warn) {
    if (typed.isEmpty()) {
      throw new Failure("a path is empty");
    }
    try {
      HostPath path =
          typed.startsWith("/")
              ? HostPath.of(typed)
              : HostPath.of(host.variable("PWD").require()).resolve(typed);
      Fact<HostPath> real = host.realPath(path);
      if (real.flatMap(host::stat)
          .ifKnown()
          .filter(node -> node.type() == Node.Type.BLOCK)
          .isPresent()) {
        throw new Failure(typed + " is a block device: name its mount point, or a path on it");
      }
      // A capture has the mounts, but not the files on them.
      if (real.whyUnknown()
          .filter(cause -> cause.kind() == UnknownReason.Kind.NOT_CAPTURED)
          .isPresent()) {
        warn.accept(
            typed
                + " is not in the capture and was placed by its name alone: it may not exist, or be a link to another volume");
        return Links.follow(path, _ -> Optional.empty()).orElse(path);
      }
      return real.optional().orElseThrow(() -> new Failure(typed + " does not exist"));
    } catch (Undecided e) {
      throw new Failure("cannot tell where " + typed + " lies: " + e.why().reason(), e);
    }
  }

  private static List<Place> places(List<HostPath> paths, Mounts mounts, Volumes judge) {
    return paths.stream()
        .map(
            path -> {
              Mount mount =
                  mounts
                      .holding(path)
                      .orElseThrow(
                          () ->
                              new Failure("no mount that " + Mount.TABLE + " shows holds " + path));
              return new Place(path, judge.judge(mount, List.of(path)));
            })
        .toList();
  }

  /** One capable volume is enough for a machine, but a data set needs all of its own to be. */
  private static Requirement capable(Listing<Volume> volumes, boolean needsAll) {
    Check<Volume> qualifies =
        volume -> {
          if (volume.fastpath() != Fastpath.YES && volume.fastpath() != Fastpath.NO) {
            throw new Undecided(volume.mount().point() + " is unverified");
          }
          return volume.fastpath() == Fastpath.YES;
        };
    String count =
        volumes.filter(qualifies).seen().size()
            + " of "
            + Text.count(volumes.seen().size(), "volume");
    return Requirement.of(
        "volume",
        "hipFile-capable volume",
        Fact.derive(
            count,
            () -> Fact.known(needsAll ? volumes.every(qualifies) : volumes.any(qualifies), count)),
        "Put the data on xfs or ext4, on local NVMe, with no parity RAID or encryption.",
        "The WHY column says how to settle it.");
  }

  public boolean isReady() {
    return checks.stream().allMatch(Requirement::isMet);
  }
}
