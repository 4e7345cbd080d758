package dev.gpuward.software;

import dev.gpuward.base.Memo;
import dev.gpuward.binary.Libraries;
import dev.gpuward.binary.LoadCheck;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Node;
import dev.gpuward.host.Os;
import dev.gpuward.host.Programs;
import dev.gpuward.system.Environment;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A compiled program, known by the libraries that it links and by the ggml back ends that it opens
 * later.
 */
public final class NativeProgram implements Framework {
  private static final int MOST_FILES_READ = 200;
  private static final List<String> PROGRAM_FOLDERS = List.of(".", "bin", "build*/bin");

  /** node-llama-cpp keeps a folder of back ends for each kind of GPU. */
  private static final String NODE_BACK_ENDS = "node_modules/@node-llama-cpp/*/bins/*";

  private final Software software;
  private final Host host;
  private final HostPath file;
  private final Environment environment;
  private final Memo<Listing<HostPath>> linked = new Memo<>(this::findLinked);
  private final Memo<Listing<HostPath>> backEnds = new Memo<>(this::findBackEnds);

  private NativeProgram(Software software, HostPath file, Environment environment) {
    this.software = software;
    this.host = software.host();
    this.file = file;
    this.environment = environment;
  }

  /** The programs that the user names in some way, and those of services. */
  static Listing<NativeProgram> find(Software software) {
    NamedSoftware named = software.named();
    Fact<HostPath> ofUser =
        Fact.of(named.program(), "")
            .orIfAbsent(
                () ->
                    Fact.of(named.folder(), "").flatMap(folder -> mainProgramIn(software, folder)))
            .orIfAbsent(
                () ->
                    named.folder().isEmpty()
                            && named.symptom().matches(Ggml.WORDS_IN_ERRORS)
                            && !named.symptom().matches("ollama|\\.py\\b")
                        ? Programs.find(software.host(), "llama-server")
                        : Fact.absent(""));
    Listing<NativeProgram> ofServices =
        software
            .enabledServices()
            .collect(
                service ->
                    service
                        .program()
                        .map(program -> new NativeProgram(software, program, service)));
    return ofUser
        .filter(
            program -> ofServices.seen().stream().noneMatch(served -> served.file.equals(program)))
        .map(program -> new NativeProgram(software, program, software.shell()))
        .toListing()
        .plus(ofServices)
        .filter(
            found ->
                !Ollama.isProgram(found.file)
                    && !PythonFinder.isPythonProgram(found.file)
                    && found.builtFor().exists());
  }

  /**
   * The first program that links a library of ROCm, CUDA or ggml. Failing that, a back end stands
   * for the program. Tools such as ffmpeg link OpenCL or Vulkan without being what the folder is
   * for, so a program with only those comes last.
   */
  private static Fact<HostPath> mainProgramIn(Software software, HostPath folder) {
    Host host = software.host();
    if (new ApplicationFolder(software, folder).workload().isKnown()) {
      return Fact.absent(folder);
    }
    Listing<HostPath> folders =
        Listing.of(PROGRAM_FOLDERS, folder)
            .flatMap(
                pattern ->
                    pattern.equals(".")
                        ? Listing.of(List.of(folder), folder)
                        : host.glob(folder, pattern));
    List<HostPath> programs =
        folders
            .flatMap(each -> host.list(each, host.os() == Os.WINDOWS ? "*.exe" : "*"))
            .seen()
            .stream()
            .filter(path -> host.os() == Os.WINDOWS || !path.name().contains("."))
            .limit(MOST_FILES_READ)
            .filter(
                path ->
                    host.stat(path)
                        .ifKnown()
                        .filter(node -> node.type() == Node.Type.FILE && (node.mode() & 0111) != 0)
                        .isPresent())
            .toList();
    Listing<HostPath> backEnds =
        folders
            .plus(host.glob(folder, NODE_BACK_ENDS))
            .flatMap(each -> Ggml.backEndsIn(host, each));
    return Fact.of(linking(host, programs, NativeProgram::isOfRocmCudaOrGgml).findFirst(), folder)
        .or(() -> Ggml.preferred(backEnds))
        .or(backEnds::findAny)
        .or(() -> portableProgramIn(software, folder, programs));
  }

  /**
   * A program that links only Vulkan or OpenCL. One that cannot load comes first. Beside a Python
   * with GPU software no other is taken, since it is probably just a tool of that software.
   */
  private static Fact<HostPath> portableProgramIn(
      Software software, HostPath folder, List<HostPath> programs) {
    Host host = software.host();
    List<HostPath> candidates =
        Stream.of("(?i)(lib)?vulkan(-1)?\\..*", "(?i)(lib)?OpenCL\\..*")
            .flatMap(pattern -> linking(host, programs, name -> name.matches(pattern)))
            .distinct()
            .toList();
    Optional<HostPath> broken =
        candidates.stream()
            .filter(
                program ->
                    LoadCheck.firstObstacle(host, program, software.shell(), List.of()).isKnown())
            .findFirst();
    return Fact.of(
        broken.or(
            () -> candidates.stream().findFirst().filter(_ -> !hasGpuPython(software, folder))),
        folder);
  }

  private static Stream<HostPath> linking(
      Host host, List<HostPath> programs, Predicate<String> library) {
    var libraries = new Libraries(host);
    return programs.stream()
        .filter(program -> libraries.needs(program).seen().stream().anyMatch(library));
  }

  private static boolean isOfRocmCudaOrGgml(String library) {
    return library.matches("(lib)?(ggml|llama|whisper).*")
        || BuiltFor.ofLibrary(library).filter(kind -> kind != BuiltFor.ANY_GPU).isPresent();
  }

  private static boolean hasGpuPython(Software software, HostPath folder) {
    return software
        .pythons()
        .main()
        .filter(packages -> packages.python().prefix().isWithin(folder))
        .filter(PythonPackages::hasGpuSoftware)
        .isKnown();
  }

  private Listing<HostPath> findLinked() {
    return LoadCheck.loaded(host, file, new LibraryLoading(host).searching(this));
  }

  private Listing<HostPath> findBackEnds() {
    List<HostPath> files = linked.get().seen();
    Listing<HostPath> own = Listing.of(files, file).filter(Ggml::isGpuBackEnd);
    if (files.stream().noneMatch(Ggml::isCoreLibrary)) {
      return own;
    }
    return own.plus(Ggml.backEndsOf(host, files.getFirst(), files))
        .plus(environment.path("GGML_BACKEND_PATH").flatMap(host::existing).toListing());
  }

  /** The names of its back ends, and of the libraries that it or one of those files links. */
  private Listing<String> libraryNames() {
    var libraries = new Libraries(host);
    return backEnds
        .get()
        .map(HostPath::name)
        .plus(Listing.of(linked.get().seen(), file).flatMap(libraries::needs));
  }

  /**
   * Whether it links a library whose name starts so, such as "libOpenCL", or has a back end that
   * does.
   */
  public boolean uses(String library) {
    return libraryNames().plus(gpuLibraries().flatMap(new Libraries(host)::needs)).seen().stream()
        .anyMatch(name -> name.startsWith(library));
  }

  @Override
  public Fact<BuiltFor> builtFor() {
    boolean isGgml = linked.get().seen().stream().anyMatch(Ggml::isCoreLibrary);
    return BuiltFor.ofLibraries(
            libraryNames()
                .from(backEnds.get().seen().isEmpty() ? file : backEnds.get().seen().getFirst()))
        .orIfAbsent(() -> isGgml ? Fact.known(BuiltFor.CPU, file) : Fact.absent(file));
  }

  @Override
  public Role role() {
    return Role.APPLICATION;
  }

  @Override
  public HostPath location() {
    return file;
  }

  @Override
  public Environment environment() {
    return environment;
  }

  @Override
  public Fact<Workload> workload() {
    return builtFor().filter(BuiltFor.AMD::equals).map(_ -> Workload.linked(software, this));
  }

  @Override
  public Optional<HostPath> program() {
    return Optional.of(file);
  }

  @Override
  public Listing<HostPath> gpuLibraries() {
    return Ggml.preferred(backEnds.get()).orIfAbsent(() -> Fact.known(file, file)).toListing();
  }

  /** Whatever opens a lone back end has loaded the libraries beside it first. */
  @Override
  public Listing<HostPath> libraryFolders() {
    return Ggml.isGpuBackEnd(file)
        ? Listing.of(List.of(file.parent()), file)
        : NixWrapper.rocmFolders(host, file);
  }

  @Override
  public String wordsInErrors() {
    return Pattern.quote(file.name()) + "|" + Ggml.WORDS_IN_ERRORS;
  }

  @Override
  public String toString() {
    return file.name() + " in " + file.parent().shownOn(host.os());
  }
}
