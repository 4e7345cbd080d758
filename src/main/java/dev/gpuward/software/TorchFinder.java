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
import dev.gpuward.machine.Focus;
import dev.gpuward.system.Session;
import java.util.List;
import java.util.Set;

/** Picks the torch that the person most likely runs. */
final class TorchFinder {
  private static final List<String> IN_PROJECT = List.of(".venv", "venv", "python_embeded");
  private static final List<String> TOOL_HOMES =
      List.of(".local/share/uv/tools", ".local/share/pipx/venvs", ".local/pipx/venvs");

  private final Host host;
  private final Session session;

  TorchFinder(Host host, Session session) {
    this.host = host;
    this.session = session;
  }

  Fact<Torch> find(Focus focus) {
    if (focus.python().isPresent()) {
      // Someone who names a Python does not want to hear about another.
      HostPath python = focus.python().get();
      return first(Torch.Origin.NAMED, prefixesOf(python))
          .orIfAbsent(() -> Fact.absent("a torch for " + python));
    }
    return first(
            Torch.Origin.NAMED,
            Fact.of(focus.folder(), "").expand(folder -> one(folder).plus(environmentsIn(folder))))
        .or(
            () ->
                first(
                    Torch.Origin.ACTIVE,
                    session
                        .path("VIRTUAL_ENV")
                        .toListing()
                        .plus(session.path("CONDA_PREFIX").toListing())))
        .or(
            () ->
                first(
                    Torch.Origin.IN_FOLDER,
                    session.workingFolder().expand(TorchFinder::environmentsIn)))
        .or(
            () ->
                first(
                    Torch.Origin.ELSEWHERE,
                    Programs.find(host, host.os() == Os.WINDOWS ? "python" : "python3")
                        .expand(this::prefixesOf)))
        .or(() -> first(Torch.Origin.ELSEWHERE, session.home().expand(this::personalPrefixes)))
        .orIfAbsent(() -> Fact.absent("a torch in the active, local or default Python"));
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
    if (host.stat(python).seen().filter(Node::isDirectory).isPresent()) {
      return one(python);
    }
    HostPath prefix = prefixOf(python);
    Fact<Node> marker = host.stat(prefix.resolve("pyvenv.cfg"));
    if (marker.isKnown()) {
      return one(prefix);
    }
    // pip puts the system Python's packages under /usr/local.
    return one(prefix)
        .plus(host.realPath(python).map(TorchFinder::prefixOf).toListing())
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

  private Fact<Torch> first(Torch.Origin origin, Listing<HostPath> prefixes) {
    return prefixes
        .flatMap(prefix -> sites(prefix).collect(site -> Torch.in(host, prefix, site, origin)))
        .findAny()
        .flatMap(torch -> Fact.known(torch, torch.site().resolve("torch/version.py")));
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
