package dev.gpuward.software;

import dev.gpuward.base.Order;
import dev.gpuward.base.Version;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Node;
import dev.gpuward.host.Os;
import dev.gpuward.host.Programs;
import dev.gpuward.software.PythonEnvironment.Origin;
import dev.gpuward.system.Session;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Finds a package in the Python environment that the person most likely runs. */
final class PythonFinder {
  private static final List<String> IN_PROJECT = List.of(".venv", "venv", "python_embeded");
  private static final List<String> TOOL_HOMES =
      List.of(".local/share/uv/tools", ".local/share/pipx/venvs", ".local/pipx/venvs");

  private final Host host;
  private final Session session;
  private final Optional<HostPath> namedFolder;
  private final Optional<HostPath> namedPython;

  PythonFinder(
      Host host, Session session, Optional<HostPath> namedFolder, Optional<HostPath> namedPython) {
    this.namedFolder = namedFolder;
    this.namedPython = namedPython;
    this.host = host;
    this.session = session;
  }

  /** What {@code reader} finds of the named package, in the first environment that has it. */
  <T> Fact<T> find(String name, Function<PythonEnvironment, Fact<T>> reader) {
    if (namedPython.isPresent()) {
      // Someone who names a Python does not want to hear about another.
      return first(reader, Origin.NAMED, prefixesOf(namedPython.get()))
          .orIfAbsent(() -> Fact.absent("a " + name + " for " + namedPython.get()));
    }
    return first(
            reader,
            Origin.NAMED,
            Fact.of(namedFolder, "").expand(folder -> one(folder).plus(environmentsIn(folder))))
        .or(
            () ->
                first(
                    reader,
                    Origin.ACTIVE,
                    session
                        .path("VIRTUAL_ENV")
                        .toListing()
                        .plus(session.path("CONDA_PREFIX").toListing())))
        .or(
            () ->
                first(
                    reader,
                    Origin.IN_FOLDER,
                    session.workingFolder().expand(PythonFinder::environmentsIn)))
        .or(
            () ->
                first(
                    reader,
                    Origin.ELSEWHERE,
                    Programs.find(host, host.os() == Os.WINDOWS ? "python" : "python3")
                        .expand(this::prefixesOf)))
        .or(() -> first(reader, Origin.ELSEWHERE, session.home().expand(this::personalPrefixes)))
        .orIfAbsent(() -> Fact.absent("a " + name + " in the active, local or default Python"));
  }

  private static Listing<HostPath> environmentsIn(HostPath folder) {
    return Listing.of(IN_PROJECT, folder).map(folder::resolve);
  }

  private Listing<HostPath> personalPrefixes(HostPath home) {
    return one(home.resolve(".local"))
        .plus(Listing.of(TOOL_HOMES, home).flatMap(tools -> host.list(home.resolve(tools), "*")));
  }

  /**
   * A virtual environment's interpreter is a link to one outside it, which must not be followed.
   */
  private Listing<HostPath> prefixesOf(HostPath python) {
    if (host.stat(python).ifKnown().filter(Node::isDirectory).isPresent()) {
      return one(python);
    }
    HostPath prefix = prefixOf(python);
    Fact<Node> marker = host.stat(prefix.resolve("pyvenv.cfg"));
    if (marker.isKnown()) {
      return one(prefix);
    }
    // pip puts the system Python's packages under /usr/local.
    return one(prefix)
        .plus(host.realPath(python).map(PythonFinder::prefixOf).toListing())
        .flatMap(
            found ->
                found.toString().equals("/usr")
                    ? one(found.resolve("local")).plus(one(found))
                    : one(found))
        .distinct();
  }

  private static HostPath prefixOf(HostPath python) {
    return Set.of("bin", "Scripts").contains(python.parent().name())
        ? python.parent().parent()
        : python.parent();
  }

  private <T> Fact<T> first(
      Function<PythonEnvironment, Fact<T>> reader, Origin origin, Listing<HostPath> prefixes) {
    Listing<Fact<T>> found =
        prefixes.flatMap(
            prefix ->
                sites(prefix)
                    .map(site -> reader.apply(new PythonEnvironment(host, prefix, site, origin))));
    // The fact is passed on as it is, so that its source stays the file that was read.
    return found.find(Fact::exists).flatMap(fact -> fact);
  }

  /** The newest Python's first: an upgrade leaves the old one's packages behind. */
  private Listing<HostPath> sites(HostPath prefix) {
    if (host.os() == Os.WINDOWS) {
      return one(prefix.resolve("Lib/site-packages"));
    }
    return host.list(prefix.resolve("lib"), "python3*")
        .plus(host.list(prefix.resolve("lib64"), "python3*"))
        .sorted(Order.by((HostPath folder) -> Version.within(folder.name())).reversed())
        .flatMap(
            folder ->
                one(folder.resolve("site-packages")).plus(one(folder.resolve("dist-packages"))));
  }

  private static Listing<HostPath> one(HostPath path) {
    return Listing.of(List.of(path), path);
  }
}
