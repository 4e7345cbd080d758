package dev.gpuward.survey;

import dev.gpuward.host.Fact;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.machine.Focus;
import dev.gpuward.machine.FocusFile;
import dev.gpuward.machine.Machine;
import java.util.List;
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
   * The software for which a capture is judged when it is compared with another. What only one of
   * them names is judged on both sides, or on neither if one did not record it.
   */
  static Focus comparable(Host capture, Host other) {
    Focus own = namedIn(capture);
    Focus others = foundOn(capture, other);
    Function<Function<Focus, Optional<HostPath>>, Optional<HostPath>> choose =
        kind ->
            kind.apply(own)
                .or(() -> kind.apply(others))
                .filter(_ -> unrecorded(kind, capture, other).isEmpty());
    return new Focus(choose.apply(Focus::folder), choose.apply(Focus::python), Optional.empty())
        .withProgram(choose.apply(Focus::program));
  }

  /** The paths that {@link #comparable} leaves out. */
  static List<HostPath> unrecorded(Host one, Host other) {
    return Stream.of(
            unrecorded(Focus::folder, one, other),
            unrecorded(Focus::python, one, other),
            unrecorded(Focus::program, one, other))
        .flatMap(Optional::stream)
        .toList();
  }

  /** The path of that kind, if just one capture names such a path and the other lacks a record. */
  private static Optional<HostPath> unrecorded(
      Function<Focus, Optional<HostPath>> kind, Host one, Host other) {
    Optional<HostPath> inOne = kind.apply(namedIn(one));
    Optional<HostPath> inOther = kind.apply(namedIn(other));
    if (inOne.isPresent() == inOther.isPresent()) {
      return Optional.empty();
    }
    Host unnamed = inOne.isPresent() ? other : one;
    return inOne.or(() -> inOther).filter(path -> unnamed.stat(path).whyUnknown().isPresent());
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
