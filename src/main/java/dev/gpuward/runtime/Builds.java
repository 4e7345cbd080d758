package dev.gpuward.runtime;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.gpuward.base.Failure;
import dev.gpuward.binary.Binary;
import dev.gpuward.binary.LoadCheck;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Node;
import dev.gpuward.host.Undecided;
import dev.gpuward.host.UnknownReason;
import dev.gpuward.machine.Machine;
import dev.gpuward.software.Ggml;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds what a folder holds, from its manifest or else from the libraries themselves. */
public final class Builds {
  private static final List<String> FOLDERS = List.of(".", "lib", "lib64", "bin");
  private static final Pattern LIBRARY = Pattern.compile("(?i)(.+?)\\.(so(\\.\\d+){0,4}|dll)");
  static final Pattern GGML_PLUGIN =
      Pattern.compile("(?:lib)?ggml-(cuda|hip|rocm|vulkan|cpu)(?:-.*)?");

  private final Host host;
  private final HostPath path;
  private final Manifest manifest;

  /** By name without the suffix, so that a library and its links count once. */
  private final Map<String, HostPath> found = new TreeMap<>();

  private Builds(Host host, HostPath path, Manifest manifest) {
    this.host = host;
    this.path = path;
    this.manifest = manifest;
  }

  /**
   * A build for each backend of a folder, the best first; or the one of a single file. Never empty:
   * bad input is a {@link Failure}.
   */
  public static List<Build> at(Host host, HostPath path) {
    try {
      Fact<Node> node = host.stat(path);
      if (!node.exists()) {
        throw new Failure("cannot read " + path.shownOn(host.os()) + ": no such file or folder");
      }
      if (!node.require().isDirectory()) {
        Binary.read(host, path).require();
        return List.of(new Builds(host, path, Manifest.NONE).ofFile());
      }
      Fact<String> text = host.text(path.resolve(Manifest.FILE));
      Manifest manifest =
          text.exists() ? Manifest.parse(text.source(), text.require()) : Manifest.NONE;
      return new Builds(host, path, manifest).inFolder(text.exists());
    } catch (Undecided undecided) {
      throw new Failure(undecided.why().reason(), undecided);
    }
  }

  /**
   * For a command about that one folder, which cannot pass over a build that it does not
   * understand.
   */
  public static List<Build> understoodAt(Host host, HostPath path) {
    List<Build> builds = at(host, path);
    long format = builds.getFirst().manifest().format();
    if (format != Manifest.FORMAT) {
      throw Failure.ofFormat(
          path.resolve(Manifest.FILE).shownOn(host.os()), format, Manifest.FORMAT);
    }
    for (Build build : builds) {
      Optional<UnknownReason> doubt = build.backendDoubt(host);
      if (doubt.isPresent()) {
        throw new Failure(doubt.get().reason());
      }
    }
    return builds;
  }

  /**
   * A program that links ggml has its backend in one of ggml's libraries, which it may reach only
   * through another, or open as it runs.
   */
  private Build ofFile() {
    Predicate<String> isGgml = name -> name.matches("(?i)(lib)?(ggml|llama)[.-].*");
    boolean linksGgml =
        Binary.read(host, path)
            .ifKnown()
            .filter(file -> file.needs().stream().anyMatch(isGgml))
            .isPresent();
    List<HostPath> linked =
        linksGgml
            ? LoadCheck.loaded(host, path, new Machine(host).session()).seen().stream()
                .filter(file -> isGgml.test(file.name()))
                .toList()
            : List.of();
    // A plug-in links ggml too, but the plug-ins beside it are no part of it.
    List<HostPath> opened =
        path.name().matches("(lib)?ggml-(?!base\\.).*")
            ? List.of()
            : Ggml.backEndsOf(host, path, linked).seen();
    List<HostPath> carriers =
        Stream.of(List.of(path), linked, opened).flatMap(List::stream).distinct().toList();
    Backend backend = backendOf(carriers);
    return single(List.of(path), carriers, backend)
        .withPlugins(opened.stream().filter(file -> backendOf(List.of(file)) == backend).toList());
  }

  private List<Build> inFolder(boolean hasManifest) throws Undecided {
    findLibrariesIn(Listing.of(FOLDERS, path).map(path::resolve));
    if (found.isEmpty() && !hasManifest) {
      throw new Failure(
          path.shownOn(host.os())
              + " holds no "
              + Manifest.FILE
              + ", and no library directly or in lib or bin");
    }
    List<HostPath> stated = manifest.libraries().stream().map(path::resolve).toList();
    // Ollama's folders for a backend hold only its plug-in.
    List<HostPath> ggml = Stream.of("(lib)?ggml-base", "(lib)?ggml").flatMap(this::named).toList();
    findLibrariesIn(
        Listing.of(ggml, path).flatMap(core -> Ggml.backEndFoldersBelow(host, core.parent())));
    if (!ggml.isEmpty() || named(GGML_PLUGIN.pattern()).findAny().isPresent()) {
      return ggml(stated.isEmpty() ? ggml : stated);
    }
    if (!stated.isEmpty()) {
      return List.of(single(stated, stated));
    }
    // A linker script has a library's name, but is no binary.
    List<HostPath> all = found.values().stream().filter(file -> !isLinkerScript(file)).toList();
    List<HostPath> hip = named("(lib)?amdhip64.*").limit(1).toList();
    return List.of(single(hip.isEmpty() ? all : hip, all));
  }

  private void findLibrariesIn(Listing<HostPath> folders) throws Undecided {
    for (HostPath file : folders.flatMap(folder -> host.list(folder, "*.*")).require()) {
      Matcher name = LIBRARY.matcher(file.name());
      if (name.matches()) {
        found.putIfAbsent(name.group(1).toLowerCase(Locale.ROOT), file);
      }
    }
  }

  private boolean isLinkerScript(HostPath file) {
    return host.range(file, 0, 5)
        .map(start -> ISO_8859_1.decode(start).toString().matches("(?s)/\\*.*|INPUT|GROUP"))
        .ifKnown()
        .orElse(false);
  }

  private List<Build> ggml(List<HostPath> libraries) {
    var plugins = new EnumMap<Backend, List<HostPath>>(Backend.class);
    found.forEach(
        (name, file) -> {
          Matcher plugin = GGML_PLUGIN.matcher(name);
          if (plugin.matches()) {
            Backend named = Backend.parse(plugin.group(1)).orElseThrow();
            Backend real = backendOf(List.of(file)) == Backend.ROCM ? Backend.ROCM : named;
            plugins.computeIfAbsent(real, _ -> new ArrayList<>()).add(file);
          }
        });
    // Older builds have their backend within libggml itself.
    plugins.putIfAbsent(manifest.backend().orElseGet(() -> backendOf(libraries)), List.of());
    manifest.backend().ifPresent(stated -> plugins.keySet().retainAll(Set.of(stated)));
    if (libraries.isEmpty()) {
      plugins.values().removeIf(files -> files.isEmpty() && plugins.size() > 1);
    }
    var builds = new ArrayList<Build>();
    plugins.forEach(
        (backend, files) -> {
          boolean isFirst = builds.isEmpty();
          builds.add(
              new Build(
                  path,
                  isFirst ? id() : id() + "+" + backend,
                  backend,
                  manifest.abi().or(() -> Optional.of(Build.GGML)),
                  // A folder that is made for a backend beats one that has it besides.
                  backend.rank() + manifest.priority() - (isFirst ? 0 : 1),
                  manifest,
                  libraries,
                  files,
                  Stream.concat(libraries.stream(), files.stream()).distinct().toList()));
        });
    return builds;
  }

  private Build single(List<HostPath> libraries, List<HostPath> carriers) {
    return single(libraries, carriers, manifest.backend().orElseGet(() -> backendOf(libraries)));
  }

  private Build single(List<HostPath> libraries, List<HostPath> carriers, Backend backend) {
    Optional<String> abi =
        manifest
            .abi()
            .or(
                () ->
                    anyIs(libraries, "(lib)?ggml[.-].*")
                        ? Optional.of(Build.GGML)
                        : Optional.empty())
            .or(
                () ->
                    anyIs(libraries, "(lib)?amdhip64.*")
                        ? Optional.of(Build.HIP)
                        : Optional.empty());
    int rank = backend.rank() + manifest.priority();
    return new Build(path, id(), backend, abi, rank, manifest, libraries, List.of(), carriers);
  }

  private static boolean anyIs(List<HostPath> files, String form) {
    return files.stream().anyMatch(file -> file.name().matches(form));
  }

  private Backend backendOf(List<HostPath> files) {
    Listing<Binary> binaries = Listing.of(files, path).collect(file -> Binary.read(host, file));
    Backend linked =
        Backend.using(
            binaries
                .flatMap(file -> Listing.of(file.needs(), path))
                .plus(Listing.of(files, path).map(HostPath::name))
                .seen());
    boolean holdsAmdCode =
        linked != Backend.ROCM
            && !binaries.flatMap(file -> file.targets(_ -> true)).seen().isEmpty();
    return holdsAmdCode ? Backend.ROCM : linked;
  }

  private Stream<HostPath> named(String form) {
    return found.entrySet().stream()
        .filter(library -> library.getKey().matches(form))
        .map(Map.Entry::getValue);
  }

  private String id() {
    return manifest.id().orElse(path.name());
  }
}
