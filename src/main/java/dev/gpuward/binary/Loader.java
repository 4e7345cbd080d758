package dev.gpuward.binary;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.gpuward.base.Memo;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Glob;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Programs;
import dev.gpuward.host.Search;
import dev.gpuward.software.Rocm;
import dev.gpuward.system.Environment;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Where the dynamic loader finds a library: LD_LIBRARY_PATH, its cache, then the default folders.
 */
public final class Loader {
  public static final List<HostPath> DEFAULT_FOLDERS =
      Stream.of("/usr/lib/x86_64-linux-gnu", "/usr/lib/aarch64-linux-gnu", "/usr/lib64", "/usr/lib")
          .map(HostPath::of)
          .toList();
  private static final HostPath CACHE = HostPath.of("/etc/ld.so.cache");
  private static final Search GPU_LIBRARIES =
      new Search(
          "gpu-libraries",
          "/[ -~]*/lib(amdhip64|hsa-runtime64|amd_comgr|amdocl64|dxcore|rocdxg)[!-~]*");

  private final Host host;
  private final Environment environment;
  private final Memo<Listing<HostPath>> cached = new Memo<>(this::readCache);

  public Loader(Host host, Environment environment) {
    this.host = host;
    this.environment = environment;
  }

  /**
   * What a program of that ROCm gets for a library. It asks by a name with one number, so another
   * major version is harmless.
   */
  public Fact<HostPath> takesInPlaceOf(Rocm rocm, String library) {
    return host.list(rocm.lib(), library + ".so.*")
        .find(file -> file.name().matches(".*\\.so\\.\\d+"))
        .flatMap(own -> takes(own.name()))
        .orIfAbsent(() -> takes(library + ".so.*"));
  }

  /** Whether a line of ldconfig's list is one that is read here. */
  public static boolean mentionsGpuLibrary(String line) {
    return Pattern.compile(GPU_LIBRARIES.regex()).matcher(line).find();
  }

  private Fact<HostPath> takes(String name) {
    return onLibraryPath(name).orIfAbsent(() -> inCache(name)).orIfAbsent(() -> inDefaults(name));
  }

  /** Any file of that name that it can find, which needs less evidence than which one it takes. */
  public Fact<HostPath> finds(String name) {
    return inDefaults(name).or(() -> inCache(name)).or(() -> onLibraryPath(name));
  }

  public Listing<HostPath> libraryPath() {
    return Programs.folders(host.os(), environment.variable("LD_LIBRARY_PATH"));
  }

  /** The GPU libraries in its cache, in the order in which it tries them. */
  public Listing<HostPath> cached() {
    return cached.get();
  }

  private Fact<HostPath> onLibraryPath(String name) {
    return located(libraryPath().flatMap(folder -> host.glob(folder, name)));
  }

  private Fact<HostPath> inCache(String name) {
    return located(
        cached().filter(file -> Glob.matches(name, file.name())).collect(host::existing));
  }

  private Fact<HostPath> inDefaults(String name) {
    return located(
        Listing.of(DEFAULT_FOLDERS, "/usr/lib").flatMap(folder -> host.glob(folder, name)));
  }

  private static Fact<HostPath> located(Listing<HostPath> files) {
    return files.findAny().flatMap(file -> Fact.known(file, file));
  }

  /**
   * The cache holds each path as a string. Their order there means nothing, so ldconfig settles
   * rivals.
   */
  private Listing<HostPath> readCache() {
    Listing<HostPath> paths =
        host.range(CACHE, 0, 17)
            .parse(
                magic ->
                    Optional.of(ISO_8859_1.decode(magic).toString())
                        .filter(
                            text ->
                                text.startsWith("glibc-ld.so.cache")
                                    || text.startsWith("ld.so-1.7.0")))
            .expected()
            .expand(_ -> host.search(CACHE, GPU_LIBRARIES))
            .map(match -> HostPath.of(match.text()))
            .distinct();
    boolean hasRivals = paths.map(HostPath::name).distinct().seen().size() < paths.seen().size();
    return paths.gap().isEmpty() && !hasRivals ? paths : askLdconfig();
  }

  private Listing<HostPath> askLdconfig() {
    Matcher library = Pattern.compile(GPU_LIBRARIES.regex()).matcher("");
    return Programs.find(host, "ldconfig", "/sbin", "/usr/sbin")
        .expected("the loader's cache cannot be read, and ldconfig was not found")
        .flatMap(ldconfig -> host.run(ldconfig, "-p"))
        .parse(output -> Optional.of(output.stdout()).filter(_ -> output.exit() == 0))
        .expand(
            text ->
                Listing.of(
                    text.lines()
                        .map(
                            line -> line.substring(line.indexOf("=> ") + 1).replaceFirst("^> ", ""))
                        .filter(path -> library.reset(path).matches())
                        .map(HostPath::of)
                        .toList(),
                    "ldconfig -p"));
  }
}
