package dev.gpuward.survey;

import dev.gpuward.host.Fact;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.machine.Focus;
import dev.gpuward.machine.FocusFile;
import dev.gpuward.machine.Machine;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** The folder, Python and program for which one side of `diff` is judged. */
final class ComparedSoftware {
  private ComparedSoftware() {}

  /** A GPU that was named is left out, since its name may have changed. So all are compared. */
  static Focus namedIn(Host capture) {
    Focus named = FocusFile.in(capture);
    return new Focus(named.folder(), named.python(), Optional.empty()).withProgram(named.program());
  }

  /**
   * As much of a capture's software as a machine has. A capture hides people's names, so each path
   * is tried in the machine's own home folder, and then with the machine's names put back.
   */
  static Focus foundOn(Host host, Host capture) {
    Function<HostPath, Optional<HostPath>> find =
        captured -> withRealNames(host, inHomeOf(host, capture, captured));
    Focus named = namedIn(capture);
    return new Focus(named.folder().flatMap(find), named.python().flatMap(find), Optional.empty())
        .withProgram(named.program().flatMap(find));
  }

  /**
   * The software of a capture. If it names no folder, no Python or no program, that of the other
   * capture is looked for in it.
   */
  static Focus completed(Host capture, Host other) {
    Focus own = namedIn(capture);
    Focus others = foundOn(capture, other);
    return new Focus(
            own.folder().or(others::folder), own.python().or(others::python), Optional.empty())
        .withProgram(own.program().or(others::program));
  }

  /** The paths that {@link #completed} takes from the other capture, and that were not recorded. */
  static Stream<HostPath> unrecorded(Host capture, Host other) {
    Focus own = namedIn(capture);
    Focus others = namedIn(other);
    return Stream.<Function<Focus, Optional<HostPath>>>of(
            Focus::folder, Focus::python, Focus::program)
        .filter(part -> part.apply(own).isEmpty())
        .flatMap(part -> part.apply(others).stream())
        .filter(path -> capture.stat(path).whyUnknown().isPresent());
  }

  /**
   * A folder may really be called "user", so a name is put back only where nothing has that name.
   */
  private static Optional<HostPath> withRealNames(Host host, HostPath path) {
    var pseudonyms = new Pseudonyms(host);
    HostPath found = HostPath.ROOT;
    for (String name : path.names()) {
      boolean isAbsent = host.stat(found.resolve(name)).isAbsent();
      found = found.resolve(isAbsent ? pseudonyms.restore(name) : name);
    }
    return Optional.of(found).filter(place -> !host.stat(place).isAbsent());
  }

  private static HostPath inHomeOf(Host host, Host capture, HostPath path) {
    Fact<HostPath> oldHome = new Machine(capture).session().home().filter(path::isWithin);
    Fact<HostPath> newHome = new Machine(host).session().home();
    return oldHome.flatMap(from -> newHome.map(to -> moved(path, from, to))).ifKnown().orElse(path);
  }

  private static HostPath moved(HostPath path, HostPath from, HostPath to) {
    return to.resolve(
        String.join("/", path.names().subList(from.names().size(), path.names().size())));
  }
}
