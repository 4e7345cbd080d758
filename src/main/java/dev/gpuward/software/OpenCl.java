package dev.gpuward.software;

import dev.gpuward.binary.LoadCheck;
import dev.gpuward.binary.Loader;
import dev.gpuward.binary.Obstacle;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Search;
import dev.gpuward.host.Undecided;
import java.util.List;

/** The files that tell OpenCL of its drivers, and the software that uses it. */
public final class OpenCl {
  private static final Search AMD_OPENCL =
      new Search("amd-opencl", "(/[A-Za-z0-9_.+/-]*)?libamdocl64\\.so[.0-9]*|^[ \t]*#");
  private static final Search MESA_OPENCL =
      new Search("mesa-opencl", "lib(Rusticl|Mesa)OpenCL\\.so");
  private static final String WORDS_IN_ERRORS = "DaVinci|darktable|hashcat|folding@home|boinc";

  /** The library is named by its path, or by its bare name. */
  public record Driver(HostPath file, String library) {
    @Override
    public String toString() {
      return library + " in " + file;
    }
  }

  private final Host host;
  private final Loader loader;
  private final Software software;

  public OpenCl(Host host, Loader loader, Software software) {
    this.host = host;
    this.loader = loader;
    this.software = software;
  }

  /** What shows that something here uses OpenCL. */
  public Fact<String> user() {
    Symptom symptom = software.named().symptom();
    return software
        .programsUsing("libOpenCL")
        .findAny()
        .flatMap(program -> Fact.known(program + " links OpenCL", program.location()))
        .or(
            () ->
                symptom.matches(WORDS_IN_ERRORS) || symptom.isOfKind("opencl-icd")
                    ? Fact.known("The error is about OpenCL", "the symptom")
                    : Fact.absent(""))
        .or(
            () ->
                software
                    .pythons()
                    .main()
                    .flatMap(packages -> packages.python().find("pyopencl"))
                    .map(_ -> "pyopencl is installed"));
  }

  /** Whether the user named a program that has no way to a GPU but OpenCL. */
  public boolean isNeededByNamedProgram() throws Undecided {
    return software
        .programsUsing("libOpenCL")
        .any(
            found ->
                software.named().covers(found.location())
                    && found instanceof NativeProgram program
                    && !program.uses("libamdhip64")
                    && !program.uses("libvulkan"));
  }

  /** The files that name ROCm's driver. */
  public Listing<Driver> drivers() {
    return files()
        .flatMap(
            file -> {
              Listing<Search.Match> matches = host.search(file, AMD_OPENCL);
              return matches
                  .filter(
                      match ->
                          !matches.any(
                              other -> other.line() == match.line() && other.text().equals("#")))
                  .map(match -> new Driver(file, match.text()));
            });
  }

  /** The files that name one of Mesa's drivers, which can run on AMD GPUs too. */
  public Listing<Driver> mesaDrivers() {
    return files()
        .flatMap(
            file -> host.search(file, MESA_OPENCL).map(match -> new Driver(file, match.text())));
  }

  /** A variable replaces the usual folder, and conda's loader reads its own environment's. */
  private Listing<HostPath> files() {
    Listing<HostPath> usual =
        Listing.of(
                List.of(HostPath.of("/etc"), HostPath.of("/run/opengl-driver/etc")),
                "/etc/OpenCL/vendors")
            .plus(
                software
                    .session()
                    .path("CONDA_PREFIX")
                    .map(conda -> conda.resolve("etc"))
                    .toListing())
            .map(etc -> etc.resolve("OpenCL/vendors"));
    Fact<HostPath> named = software.shell().path("OCL_ICD_VENDORS");
    return (named.isKnown() ? named.toListing() : usual)
        .flatMap(
            place ->
                place.name().endsWith(".icd")
                    ? Listing.of(List.of(place), place)
                    : host.list(place, "*.icd"));
  }

  /** The file that OpenCL would load for it. */
  public Fact<HostPath> libraryOf(Driver driver) {
    return HostPath.parse(driver.library())
        .map(host::existing)
        .orElseGet(() -> loader.findAny(driver.library()));
  }

  /** What keeps a driver whose file is there from loading. */
  public Fact<Obstacle> obstacle(Driver driver) {
    return libraryOf(driver)
        .flatMap(file -> LoadCheck.firstObstacle(host, file, software.shell(), List.of()));
  }
}
