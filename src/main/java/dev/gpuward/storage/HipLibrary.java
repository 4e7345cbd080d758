package dev.gpuward.storage;

import dev.gpuward.base.Version;
import dev.gpuward.binary.Loader;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Search;
import dev.gpuward.knowledge.Floor;
import java.util.List;

/** A HIP runtime on disk, and whether it has the AIS calls. The fact's source says how we know. */
public record HipLibrary(HostPath path, Fact<Boolean> hasAis) {
  private static final String FILE = "libamdhip64.so";
  private static final List<String> CALLS = List.of("hipAmdFileRead", "hipAmdFileWrite");
  private static final Search NAMES = new Search("ais-calls", String.join("|", CALLS));

  /**
   * Every copy that the loader or an installation of ROCm has, in the order in which ais-check
   * lists them.
   */
  static Listing<HipLibrary> all(Host host, Loader loader) {
    Listing<HostPath> roots =
        Listing.of(List.of("ROCM_HOME", "ROCM_PATH", "HIP_PATH"), FILE)
            .collect(name -> host.variable(name).select(HostPath::parse))
            .plus(Listing.of(List.of(HostPath.of("/opt/rocm")), FILE));
    HostPath opt = HostPath.of("/opt");
    return loader
        .libraryPath()
        .plus(
            roots.flatMap(
                root -> Listing.of(List.of(root.resolve("lib"), root.resolve("lib64")), root)))
        .plus(host.glob(opt, "rocm*/lib*"))
        .plus(host.glob(opt, "rocm*/core-*/lib*"))
        .flatMap(folder -> host.list(folder, FILE + "*"))
        .plus(loader.cached(FILE + "*"))
        .collect(host::realPath)
        .distinct()
        .map(path -> new HipLibrary(path, ask(host, path)));
  }

  /** Where it cannot be asked, as without a GPU or through a shell, its strings may still tell. */
  private static Fact<Boolean> ask(Host host, HostPath path) {
    return host.exports(path, CALLS)
        .expected()
        .flatMap(names -> Fact.known(names.containsAll(CALLS), "by its own answer"))
        .or(
            () ->
                Fact.derive(
                    path,
                    () -> {
                      if (host.search(path, NAMES)
                          .map(Search.Match::text)
                          .require()
                          .containsAll(CALLS)) {
                        return Fact.known(
                            true, "by the names in the file, as it could not be asked");
                      }
                      Floor first = Floor.Name.HIP_WITH_AIS_CALLS.floor();
                      boolean isOld =
                          Version.parse(path.name().replaceFirst(".*\\.so\\.", ""))
                              .filter(version -> !first.isMetBy(version))
                              .isPresent();
                      return isOld
                          ? Fact.known(false, "older than HIP " + first)
                          : Fact.absent(path);
                    }));
  }

  static Requirement requirement(Listing<HipLibrary> libraries) {
    Fact<Boolean> capable =
        libraries
            .find(library -> library.hasAis.require())
            .flatMap(
                library ->
                    Fact.known(
                        true, library.path + " has the AIS calls, " + library.hasAis.source()))
            .orIfAbsent(
                () ->
                    Fact.known(
                        false,
                        libraries.seen().isEmpty()
                            ? "no " + FILE + " was found"
                            : "no " + FILE + " that was found has the AIS calls"));
    return Requirement.of(
        "hip_runtime",
        "HIP runtime",
        capable,
        "Install ROCm "
            + Floor.Name.ROCM_WITH_HIPFILE.floor().orLater()
            + ", or point ROCM_PATH at it.",
        "Run this on the machine itself, as a user who can open the GPU.");
  }
}
