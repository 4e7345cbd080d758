package dev.gpuward.software;

import dev.gpuward.base.Version;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Search;
import dev.gpuward.host.Undecided;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One installation of PyTorch, read from its files. It is never imported. */
public final class Torch {
  /** How it came to be the one that is judged. */
  public enum Origin {
    NAMED,
    ACTIVE,
    IN_FOLDER,
    ELSEWHERE
  }

  private static final Search MADE_BY_UV = new Search("made-by-uv", "^uv *=");
  private static final Pattern PYTHON_VERSION = Pattern.compile("python(3\\.\\d+).*");

  private final Host host;
  private final HostPath prefix;
  private final HostPath site;
  private final Origin origin;
  private final String versionFile;
  private final String version;

  private Torch(
      Host host,
      HostPath prefix,
      HostPath site,
      Origin origin,
      String versionFile,
      String version) {
    this.host = host;
    this.prefix = prefix;
    this.site = site;
    this.origin = origin;
    this.versionFile = versionFile;
    this.version = version;
  }

  static Fact<Torch> in(Host host, HostPath prefix, HostPath site, Origin origin) {
    return host.text(site.resolve("torch/version.py"))
        .parse(
            text ->
                constant(text, "__version__")
                    .map(version -> new Torch(host, prefix, site, origin, text, version)));
  }

  /** The text of a line such as {@code hip: Optional[str] = '7.2'}; empty for None. */
  private static Optional<String> constant(String python, String name) {
    Matcher line =
        Pattern.compile("(?m)^" + name + "\\s*(?::[^=\n]*)?=\\s*['\"]([^'\"\n]+)").matcher(python);
    return line.find() ? Optional.of(line.group(1)) : Optional.empty();
  }

  /** The Python environment that holds it. */
  public HostPath prefix() {
    return prefix;
  }

  public HostPath site() {
    return site;
  }

  public HostPath lib() {
    return site.resolve("torch/lib");
  }

  /** Where a wheel keeps HIP's libraries, whether this one has them or not. */
  public Listing<HostPath> hipLibraries() {
    return Listing.of(List.of("libamdhip64.so", "libhiprtc.so"), lib()).map(lib()::resolve);
  }

  public Origin origin() {
    return origin;
  }

  /** For example "2.9.1+rocm6.4". */
  public String version() {
    return version;
  }

  /** The HIP version that it was built for; absent unless it is a ROCm build. */
  public Fact<Version> hip() {
    return Fact.of(constant(versionFile, "hip"), site.resolve("torch/version.py"))
        .parse(Version::parse);
  }

  public boolean isCuda() {
    return constant(versionFile, "cuda").isPresent();
  }

  /** Whether it brings its own ROCm. */
  public boolean isSelfContained() throws Undecided {
    return host.existing(lib().resolve("libamdhip64.so"))
        .or(() -> neighbour("_rocm_sdk_core"))
        .exists();
  }

  /** A path beside it in site-packages; the pattern may hold "*". */
  public Fact<HostPath> neighbour(String pattern) {
    return host.glob(site, pattern).findAny().flatMap(path -> Fact.known(path, path));
  }

  public Fact<String> visionVersion() {
    return versionOf("torchvision");
  }

  public Fact<String> audioVersion() {
    return versionOf("torchaudio");
  }

  private Fact<String> versionOf(String companion) {
    return host.text(site.resolve(companion + "/version.py"))
        .parse(text -> constant(text, "__version__"));
  }

  /** Its own copy of the HSA runtime. */
  public Fact<HostPath> hsaRuntime() {
    return neighbour("torch/lib/libhsa-runtime64.so*")
        .or(() -> neighbour("_rocm_sdk_core/lib/libhsa-runtime64.so*"));
  }

  /** The newest wheels keep each target's code in a distribution named for it. */
  Targets ownTargets() {
    Targets bundled = Targets.under(host, Listing.of(List.of(lib()), lib()));
    // Listing a large site-packages is slow, and only wheels with AMD's SDK need it.
    if (!bundled.names().seen().isEmpty() && neighbour("_rocm_sdk_core").isAbsent()) {
      return bundled;
    }
    Listing<HostPath> packages =
        host.list(site, "*_device_gfx*")
            .filter(path -> path.name().matches("(amd_torch|rocm_sdk)_device_.*"));
    Targets named = Targets.inNames(packages.map(HostPath::name));
    return !named.names().seen().isEmpty()
        ? named
        : Targets.under(
            host,
            Listing.of(List.of(lib()), lib())
                .plus(
                    host.list(site, "_rocm_sdk_libraries*")
                        .flatMap(
                            sdk ->
                                Listing.of(List.of(sdk.resolve("lib"), sdk.resolve("bin")), sdk))));
  }

  /** The interpreter that loads it; absent if it lies outside any environment of its own. */
  public Fact<HostPath> python() {
    return Listing.of(
            List.of("bin/python", "bin/python3", "Scripts/python.exe", "python.exe"), prefix)
        .collect(name -> host.existing(prefix.resolve(name)))
        .findAny();
  }

  /** For example "3.12". */
  public Optional<String> pythonVersion() {
    return Optional.of(PYTHON_VERSION.matcher(site.parent().name()))
        .filter(Matcher::matches)
        .map(match -> match.group(1));
  }

  /** Whether pip refuses to change it, as it does outside a virtual environment under PEP 668. */
  public boolean isExternallyManaged() {
    return (Set.of("/usr", "/usr/local").contains(prefix.toString())
            || prefix.name().equals(".local"))
        && host.glob(HostPath.of("/usr/lib"), "python3*/EXTERNALLY-MANAGED").findAny().isKnown();
  }

  /** uv makes environments that have no pip. */
  public boolean isManagedByUv() {
    return !neighbour("pip").isKnown()
        && !host.search(prefix.resolve("pyvenv.cfg"), MADE_BY_UV).seen().isEmpty();
  }

  @Override
  public String toString() {
    return "torch " + version + " in " + prefix.shownOn(host.os());
  }
}
