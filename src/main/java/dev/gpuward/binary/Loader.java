package dev.gpuward.binary;

import dev.gpuward.base.Text;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Listing;
import dev.gpuward.host.UnknownReason;
import dev.gpuward.system.Environment;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Where glibc's dynamic loader looks for a library: in the folders that the program and
 * LD_LIBRARY_PATH name, then in its cache, and then in the default folders. A library's name may
 * hold "*".
 */
public final class Loader {
  /** For a search by name alone, the processor is not known, and other ones' folders do no harm. */
  private static final List<String> USUAL_CPUS = List.of("x86_64", "aarch64");

  /** The libraries of the cache that `examine` shows, and that a capture therefore keeps. */
  private static final List<String> GPU_LIBRARIES =
      List.of(
          "libamdhip64",
          "libhsa-runtime64",
          "libamd_comgr",
          "libamdocl64",
          "libdxcore",
          "librocdxg");

  /** A folder or the cache, which gives the files that the loader would try there for a name. */
  interface Place {
    List<Fact<HostPath>> candidates(String name);
  }

  private final Host host;
  private final Environment environment;
  private final LoaderCache cache;

  public Loader(Host host, Environment environment) {
    this.host = host;
    this.environment = environment;
    this.cache = new LoaderCache(host);
  }

  /** The file that the loader takes. It is unknown if an earlier place could not be read. */
  public Fact<HostPath> resolve(String name) {
    return search(name, Fact::orIfAbsent);
  }

  /** Some file that the loader can find, which needs less evidence than which one it takes. */
  public Fact<HostPath> findAny(String name) {
    return search(name, Fact::or);
  }

  private Fact<HostPath> search(
      String name, BiFunction<Fact<HostPath>, Supplier<Fact<HostPath>>, Fact<HostPath>> orElse) {
    Fact<HostPath> found = Fact.absent(LoaderCache.FILE);
    for (Place place : places(libraryPath(Optional.empty()), allDefaultFolders())) {
      found = orElse.apply(found, () -> firstExisting(place, name));
    }
    return found;
  }

  private Fact<HostPath> firstExisting(Place place, String name) {
    Fact<HostPath> found = Fact.absent(LoaderCache.FILE);
    for (Fact<HostPath> candidate : place.candidates(name)) {
      found = found.or(() -> candidate.flatMap(host::existing));
    }
    return found;
  }

  /** The folders of LD_LIBRARY_PATH. */
  public Listing<HostPath> libraryPath() {
    return Listing.of(libraryPath(Optional.empty()), "$LD_LIBRARY_PATH").collect(folder -> folder);
  }

  static List<HostPath> allDefaultFolders() {
    return defaultFolders(USUAL_CPUS);
  }

  /** The default folders under /usr, in which a distribution installs its libraries. */
  public static List<HostPath> systemFolders() {
    return allDefaultFolders().stream()
        .filter(folder -> folder.isWithin(HostPath.of("/usr")))
        .toList();
  }

  /** The libraries in the cache whose names match, in the order in which the loader tries them. */
  public Listing<HostPath> cached(String name) {
    return cache.matching(name);
  }

  public Listing<HostPath> cachedGpuLibraries() {
    return Listing.of(GPU_LIBRARIES, LoaderCache.FILE).flatMap(library -> cached(library + "*"));
  }

  public static boolean isGpuLibrary(HostPath file) {
    return GPU_LIBRARIES.stream().anyMatch(file.name()::startsWith);
  }

  /** The places in the loader's order. */
  List<Place> places(List<Fact<HostPath>> named, List<HostPath> defaults) {
    var places = new ArrayList<Place>();
    named.forEach(folder -> places.add(name -> inFolder(folder, name)));
    places.add(name -> asCandidates(cache.matching(name)));
    defaults.forEach(folder -> places.add(name -> inFolder(Fact.known(folder, folder), name)));
    return places;
  }

  static List<HostPath> defaultFolders(List<String> cpus) {
    return Stream.concat(
            cpus.stream().map(cpu -> "/lib/" + (cpu.equals("x86") ? "i386" : cpu) + "-linux-gnu"),
            Stream.of("/lib64", "/lib"))
        .flatMap(folder -> Stream.of(HostPath.of(folder), HostPath.of("/usr" + folder)))
        .toList();
  }

  /** {@code origin} is the folder of the program, if there is one, for $ORIGIN to stand for. */
  List<Fact<HostPath>> libraryPath(Optional<HostPath> origin) {
    return Linking.folders(
        environment.variable("LD_LIBRARY_PATH"), list -> expand(list.replace(';', ':'), origin));
  }

  /** The paths in a list such as RPATH. */
  List<Fact<HostPath>> expand(String list, Optional<HostPath> origin) {
    var paths = new ArrayList<Fact<HostPath>>();
    for (String entry : new LinkedHashSet<>(Text.split(list, ':'))) {
      String path =
          origin
              .map(
                  folder ->
                      entry
                          .replace("${ORIGIN}", folder.toString())
                          .replace("$ORIGIN", folder.toString()))
              .orElse(entry);
      if (path.contains("$") && path.matches(".*\\$\\{?(LIB|PLATFORM|ORIGIN)\\b.*")) {
        paths.add(
            Fact.unknown(UnknownReason.unavailable("only the loader can expand " + entry), entry));
      } else {
        paths.addAll(Linking.folders(List.of(path), environment));
      }
    }
    return paths;
  }

  private List<Fact<HostPath>> inFolder(Fact<HostPath> folder, String name) {
    return name.contains("*")
        ? asCandidates(folder.expand(path -> host.list(path, name)))
        : List.of(folder.map(path -> path.resolve(name)));
  }

  /**
   * If part of the list is unknown, that comes first, since the loader might have taken a file that
   * we did not see.
   */
  private static List<Fact<HostPath>> asCandidates(Listing<HostPath> files) {
    var candidates = new ArrayList<Fact<HostPath>>();
    files.whyIncomplete().ifPresent(why -> candidates.add(Fact.unknown(why, files.source())));
    files.seen().forEach(file -> candidates.add(Fact.known(file, files.source())));
    return candidates;
  }
}
