package dev.gpuward.host;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.function.Function;

/** Follows symbolic links by hand, for a tree whose root is not the real one. */
public final class Links {
  private static final int MAX_LINKS = 40;

  private Links() {}

  /**
   * The path with no link or ".." left. It never leaves the tree: an absolute target starts at the
   * tree's root, and ".." of the root is the root.
   *
   * @param targetOf the target of a path that is a link
   * @return empty if the links loop
   */
  public static Optional<HostPath> follow(
      HostPath path, Function<HostPath, Optional<String>> targetOf) {
    Deque<String> ahead = new ArrayDeque<>(path.names());
    HostPath here = HostPath.ROOT;
    int followed = 0;
    while (!ahead.isEmpty()) {
      String name = ahead.removeFirst();
      HostPath next = name.equals("..") ? here.parent() : here.resolve(name);
      Optional<String> target = targetOf.apply(next);
      if (target.isEmpty()) {
        here = next;
      } else if (++followed > MAX_LINKS) {
        return Optional.empty();
      } else {
        here = target.get().startsWith("/") ? HostPath.ROOT : here;
        HostPath.of(target.get()).names().reversed().forEach(ahead::addFirst);
      }
    }
    return Optional.of(here);
  }

  public static UnknownReason loop(HostPath path) {
    return new UnknownReason(UnknownReason.Kind.GARBLED, "the links at " + path + " form a loop");
  }
}
