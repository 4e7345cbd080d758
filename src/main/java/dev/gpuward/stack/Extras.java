package dev.gpuward.stack;

import dev.gpuward.base.Order;
import dev.gpuward.base.Version;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Search;
import dev.gpuward.system.Session;
import java.util.List;

/** Software around the stacks: OpenCL's drivers, Flatpak applications, GCC and ZLUDA. */
public final class Extras {
  private static final List<String> FLATPAK_APPLICATIONS =
      List.of("org.blender.Blender", "org.darktable.Darktable");
  private static final Search AMD_OPENCL =
      new Search("amd-opencl", "^[^#]*libamdocl64\\.so[.0-9]*");

  /** A file that tells OpenCL of AMD's library, by path or by bare name. */
  public record OpenClDriver(HostPath file, String library) {
    @Override
    public String toString() {
      return library + " in " + file;
    }
  }

  /** {@code installation} is the system's or the person's folder of Flatpaks. */
  public record Flatpak(String id, HostPath installation) {
    public String name() {
      return id.substring(id.lastIndexOf('.') + 1);
    }

    public HostPath folder() {
      return installation.resolve("app/" + id);
    }

    @Override
    public String toString() {
      return folder().toString();
    }
  }

  private final Host host;
  private final Session session;

  Extras(Host host, Session session) {
    this.host = host;
    this.session = session;
  }

  public Fact<HostPath> existing(HostPath path) {
    return host.existing(path);
  }

  public Listing<OpenClDriver> openClDrivers() {
    return host.list(HostPath.of("/etc/OpenCL/vendors"), "*.icd")
        .plus(host.list(HostPath.of("/run/opengl-driver/etc/OpenCL/vendors"), "*.icd"))
        .flatMap(
            file ->
                host.search(file, AMD_OPENCL).map(match -> new OpenClDriver(file, match.text())));
  }

  /** The file that OpenCL would load for it. */
  public Fact<HostPath> libraryOf(OpenClDriver driver, Loader loader) {
    return HostPath.parse(driver.library())
        .map(host::existing)
        .orElseGet(() -> loader.finds(driver.library()));
  }

  /** Those that are known to want ROCm. */
  public Listing<Flatpak> flatpaks() {
    return flatpakInstallations()
        .flatMap(
            installation ->
                Listing.of(FLATPAK_APPLICATIONS, installation)
                    .map(id -> new Flatpak(id, installation)))
        .filter(application -> host.stat(application.folder()).exists());
  }

  /** A ROCm library in the application or in an extension. Base runtimes are huge and hold none. */
  public Fact<HostPath> rocmInside(Flatpak application) {
    return Listing.of(List.of(application.folder()), application.folder())
        .plus(
            flatpakInstallations()
                .flatMap(installation -> host.list(installation.resolve("runtime"), "*"))
                .filter(
                    runtime ->
                        !runtime
                            .name()
                            .matches(
                                "org\\.(freedesktop|gnome|kde)\\.(Platform|Sdk)(\\.Locale|\\.Debug)?")))
        .flatMap(folder -> host.find(folder, "libamd*64.so*"))
        .find(file -> file.name().matches("libamd(hip|ocl)64.*"));
  }

  private Listing<HostPath> flatpakInstallations() {
    return Listing.of(List.of(HostPath.of("/var/lib/flatpak")), "/var/lib/flatpak")
        .plus(session.home().map(home -> home.resolve(".local/share/flatpak")).toListing());
  }

  /** The version folder of the newest GCC, whose C++ headers ROCm's compiler takes. */
  public Fact<String> newestGcc() {
    Listing<HostPath> found = host.glob(HostPath.of("/usr/lib/gcc"), "*linux*/*/crtbegin.o");
    return Fact.derive(
        found.source(),
        () ->
            found.need().stream()
                .map(HostPath::parent)
                .max(Order.by(folder -> Version.parse(folder.name()).orElse(Version.of(0))))
                .map(folder -> Fact.known(folder.name(), folder))
                .orElseGet(() -> Fact.absent(found.source())));
  }

  /** One of that GCC's C++ headers. */
  public Fact<HostPath> cxxHeader() {
    return newestGcc()
        .flatMap(version -> host.existing(HostPath.of("/usr/include/c++/" + version + "/cmath")));
  }

  /** The folders in which MIOpen keeps compiled kernels, if the person cannot write them. */
  public Listing<HostPath> closedKernelCaches() {
    return Listing.of(
            List.of(
                List.of("MIOPEN_CUSTOM_CACHE_DIR", ".cache/miopen"),
                List.of("MIOPEN_USER_DB_PATH", ".config/miopen")),
            "MIOpen's folders")
        .collect(
            choice ->
                session
                    .path(choice.getFirst())
                    .orIfAbsent(() -> session.home().map(home -> home.resolve(choice.getLast()))))
        .filter(
            folder ->
                host.access(folder).is(open -> !open)
                    || (session.isInSlurmJob()
                        && session
                            .home()
                            .is(home -> folder.isWithin(home) && !host.stat(home).exists())));
  }

  /** Where ZLUDA, which runs CUDA programs on AMD GPUs, shows itself. */
  public Listing<String> signsOfZluda() {
    return host.variablesMentioning("zluda")
        .plus(
            session
                .workingFolder()
                .expand(
                    folder ->
                        Listing.of(List.of("*zluda*", "*ZLUDA*", "*Zluda*"), folder)
                            .flatMap(glob -> host.list(folder, glob)))
                .map(HostPath::toString));
  }
}
