package dev.gpuward.host;

import dev.gpuward.base.Text;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * An absolute path on some host, which may be another system or not UTF-8: see {@link Bytes}. A
 * Windows path C:\Windows is /C/Windows.
 */
public final class HostPath implements Comparable<HostPath> {
  public static final HostPath ROOT = new HostPath("/");

  private final String text;

  private HostPath(String text) {
    this.text = text;
  }

  /** Drops "." and repeated slashes. It keeps "..", whose meaning depends on links. */
  public static HostPath of(String path) {
    return ROOT.resolve(path);
  }

  /** A path as a variable or a file holds it; empty unless it is absolute. */
  public static Optional<HostPath> parse(String text) {
    if (text.length() > 2 && text.charAt(1) == ':' && "\\/".indexOf(text.charAt(2)) >= 0) {
      return Optional.of(
          of(Character.toUpperCase(text.charAt(0)) + text.substring(2).replace('\\', '/')));
    }
    return text.startsWith("/") ? Optional.of(of(text)) : Optional.empty();
  }

  public HostPath resolve(String other) {
    if (isTidy(other)) {
      return new HostPath(
          other.startsWith("/") ? other : isRoot() ? text + other : text + "/" + other);
    }
    var path = new StringBuilder(other.startsWith("/") || isRoot() ? "" : text);
    for (String name : Text.split(other, '/')) {
      if (!name.isEmpty() && !name.equals(".")) {
        path.append('/').append(name);
      }
    }
    return path.isEmpty() ? ROOT : new HostPath(path.toString());
  }

  /** Most paths have nothing to drop, and thousands are made at each start. */
  private static boolean isTidy(String path) {
    return !path.isEmpty()
        && !path.endsWith("/")
        && !path.endsWith(".")
        && !path.contains("//")
        && !path.contains("./");
  }

  public HostPath parent() {
    int slash = text.lastIndexOf('/');
    return slash == 0 ? ROOT : new HostPath(text.substring(0, slash));
  }

  public String name() {
    return text.substring(text.lastIndexOf('/') + 1);
  }

  public List<String> names() {
    return isRoot() ? List.of() : Text.split(text.substring(1), '/');
  }

  public boolean isRoot() {
    return text.length() == 1;
  }

  /** Whether this is that folder or lies under it. */
  public boolean isWithin(HostPath folder) {
    return folder.isRoot() || equals(folder) || text.startsWith(folder.text + "/");
  }

  /** As a person on that system would write it. */
  public String shownOn(Os os) {
    return os == Os.WINDOWS ? forWindows() : text;
  }

  /** As Windows writes it: C:\Windows. */
  public String forWindows() {
    List<String> names = names();
    return names.isEmpty()
        ? "\\"
        : names.getFirst() + ":\\" + String.join("\\", names.subList(1, names.size()));
  }

  @Override
  public int compareTo(HostPath other) {
    return text.compareTo(other.text);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof HostPath path && text.equals(path.text);
  }

  @Override
  public int hashCode() {
    return text.hashCode();
  }

  @Override
  public String toString() {
    return text;
  }
}
