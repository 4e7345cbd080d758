package dev.gpuward.host.capture;

import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Node;
import dev.gpuward.host.Os;
import dev.gpuward.host.Transcript;
import dev.gpuward.host.User;
import dev.gpuward.os.Child;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Everything that a capture holds. docs/reference.md gives the meaning of each part. */
public final class Capture {
  public static final int FORMAT = 1;

  /** A device node or file whose owner and mode matter. */
  public record Owned(Node node, List<Long> aclUsers) {}

  /** What a program printed. {@code argv} starts with the program's name. */
  public record Command(List<String> argv, Child.Output output) {}

  public final Os os;
  public final Tree root;
  public final Set<HostPath> covers = new TreeSet<>();
  public final Set<HostPath> listed = new TreeSet<>();
  public final Set<HostPath> unread = new TreeSet<>();
  public final Set<HostPath> unreadable = new TreeSet<>();
  public final Map<HostPath, Owned> nodes = new TreeMap<>();
  public final Map<HostPath, Boolean> directIo = new TreeMap<>();
  public final Map<HostPath, List<String>> exports = new TreeMap<>();
  public final List<Command> commands = new ArrayList<>();

  /** What the other parts cannot say. These take precedence. */
  public final List<Transcript.Exchange> answers = new ArrayList<>();

  public Optional<User> user = Optional.empty();
  public Optional<Map<String, String>> environment = Optional.empty();
  public Optional<String> kernelLog = Optional.empty();

  /** A recording knows only the variables and links that were asked about. */
  public boolean recorded;

  public Capture(Os os, Tree root) {
    this.os = os;
    this.root = root;
  }

  /** The machine as the capture now has it. */
  public Host host() {
    return new CaptureHost(this);
  }
}
