package dev.gpuward.software;

import dev.gpuward.base.Bytes;
import dev.gpuward.base.Failure;
import dev.gpuward.base.JsonValue;
import dev.gpuward.base.Memo;
import dev.gpuward.binary.LoadCheck;
import dev.gpuward.binary.Loader;
import dev.gpuward.binary.Obstacle;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Os;
import dev.gpuward.host.Programs;
import dev.gpuward.system.Environment;
import dev.gpuward.system.Session;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** The drivers that Vulkan's loader would find, from their manifests. */
public final class Vulkan {
  /** Each replaces the loader's whole search; the first outranks the second, its older name. */
  public static final List<String> OVERRIDES = List.of("VK_DRIVER_FILES", "VK_ICD_FILENAMES");

  private static final String MANIFESTS = "vulkan/icd.d";
  private static final Pattern LIBRARY_PATH =
      Pattern.compile("\"library_path\"\\s*:\\s*\"([^\"\\\\]*)\"");

  /** {@code library} is as the manifest writes it, and {@code file} is where that leads. */
  public record Driver(HostPath manifest, String library, Fact<HostPath> file) {
    /** Mesa's RADV, AMD's own, or Mesa's bridge to Direct3D on WSL. */
    public boolean isForAmd() {
      return library.matches(".*(radeon|amdvlk|dzn)[^/]*");
    }

    public boolean isSoftware() {
      return library.matches(".*(_lvp|swiftshader)[^/]*");
    }

    @Override
    public String toString() {
      return manifest + " names " + library + (file.isAbsent() ? ", which is missing" : "");
    }
  }

  private final Host host;
  private final Environment environment;
  private final Fact<HostPath> home;
  private final Loader loader;
  private final Memo<Listing<Driver>> drivers =
      new Memo<>(() -> manifests().distinct().collect(this::read));

  public Vulkan(Host host, Session session, Loader loader) {
    this.loader = loader;
    this.host = host;
    this.environment = session;
    this.home = session.home();
  }

  /** The variable that replaces the search, if one is set. */
  public Fact<String> override() {
    return Listing.of(OVERRIDES, "$" + OVERRIDES.getFirst())
        .find(name -> environment.variable(name).is(value -> !value.isEmpty()));
  }

  public Fact<HostPath> loader() {
    return loader.findAny("libvulkan.so.1");
  }

  public Listing<Driver> drivers() {
    return drivers.get();
  }

  /** What keeps a driver whose file is there from loading. Unknown if its manifest is malformed. */
  public Fact<Obstacle> obstacle(Driver driver) {
    return host.text(driver.manifest())
        .parse(Vulkan::parsedLibraryPath)
        .flatMap(_ -> driver.file())
        .flatMap(file -> LoadCheck.firstObstacle(host, file, environment, List.of()));
  }

  /**
   * The folder of some software that computes with Vulkan: a named program, Ollama or LM Studio.
   */
  public Fact<HostPath> engine(Software software) {
    Fact<Ollama> ollama = software.ollama();
    return Fact.of(software.named().folder(), "")
        .expand(
            folder ->
                host.glob(folder, "libggml-vulkan.so")
                    .plus(host.glob(folder, "*/libggml-vulkan.so")))
        .plus(
            ollama.flatMap(Ollama::folder).expand(folder -> host.find(folder, "libggml-vulkan.so")))
        .plus(
            home.expand(
                folder ->
                    host.glob(
                        folder.resolve(".lmstudio/extensions/backends"),
                        "*vulkan*/libggml-vulkan.so")))
        .plus(software.programsUsing("libvulkan").map(Framework::location))
        .map(HostPath::parent)
        .findAny();
  }

  private Listing<HostPath> manifests() {
    Fact<String> override = override();
    if (!override.isAbsent()) {
      return override.expand(this::named);
    }
    Listing<HostPath> folders =
        folders("XDG_CONFIG_HOME", home.map(folder -> folder.resolve(".config")).toListing())
            .plus(folders("XDG_CONFIG_DIRS", fixed("/etc/xdg")))
            .plus(fixed("/etc"))
            .plus(
                folders(
                    "XDG_DATA_HOME",
                    home.map(folder -> folder.resolve(".local/share")).toListing()))
            .plus(folders("XDG_DATA_DIRS", fixed("/usr/local/share", "/usr/share")))
            .plus(fixed("/run/opengl-driver/share"));
    return folders
        .flatMap(folder -> host.list(folder.resolve(MANIFESTS), "*.json"))
        .plus(named("VK_ADD_DRIVER_FILES"))
        .from("/usr/share/" + MANIFESTS);
  }

  /** A variable lists manifests, or folders of them. */
  private Listing<HostPath> named(String variable) {
    return Programs.folders(Os.LINUX, environment.variable(variable))
        .flatMap(
            path ->
                path.name().endsWith(".json")
                    ? Listing.of(List.of(path), path)
                    : host.list(path, "*.json"));
  }

  private Listing<HostPath> folders(String variable, Listing<HostPath> usual) {
    Fact<String> value = environment.variable(variable).filter(text -> !text.isEmpty());
    return value.isAbsent() ? usual : Programs.folders(Os.LINUX, value);
  }

  private static Listing<HostPath> fixed(String... paths) {
    return Listing.of(List.of(paths), "").map(HostPath::of);
  }

  private Fact<Driver> read(HostPath manifest) {
    return host.text(manifest)
        .parse(Vulkan::libraryPath)
        .map(
            library ->
                new Driver(
                    manifest,
                    library,
                    library.contains("/")
                        ? host.existing(manifest.parent().resolve(library))
                        : loader.findAny(library)));
  }

  /**
   * Starting the JSON parser would make every run of the doctor 5% slower. So a plainly written
   * path is taken without it, and {@link #obstacle} checks the whole manifest when software needs
   * that driver.
   */
  private static Optional<String> libraryPath(String manifest) {
    return LIBRARY_PATH
        .matcher(manifest)
        .results()
        .findFirst()
        .map(match -> match.group(1))
        .or(() -> parsedLibraryPath(manifest));
  }

  private static Optional<String> parsedLibraryPath(String manifest) {
    try {
      return Optional.of(
          JsonValue.parse("a manifest", Bytes.of(manifest)).get("ICD").get("library_path").text());
    } catch (Failure _) {
      return Optional.empty();
    }
  }
}
