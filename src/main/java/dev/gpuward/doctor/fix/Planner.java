package dev.gpuward.doctor.fix;

import dev.gpuward.base.Shell;
import dev.gpuward.doctor.Change;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Links;
import dev.gpuward.host.Question;
import dev.gpuward.host.User;
import dev.gpuward.host.live.LocalPaths;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Turns the changes that a finding allows into exact actions on this machine's files. */
public final class Planner {
  private final Host host;
  private final HostPath root;

  /** For the live machine under that root. */
  public Planner(Host host, HostPath root) {
    this.host = host;
    this.root = root;
  }

  public HostPath root() {
    return root;
  }

  /** For a machine whose files are out of reach, and so cannot be shown line by line. */
  public static List<String> outline(Change change) {
    return switch (change) {
      case Change.JoinGroup(String account, String group) ->
          List.of(Shell.line(List.of("usermod", "-aG", group, account)));
      case Change.RestartService(String unit) ->
          List.of(Shell.line(List.of("systemctl", "restart", unit)));
      case Change.AppendLine(HostPath file, String line) -> List.of(file + ":", "+ " + line);
      case Change.RemoveSetting(HostPath file, int line, String variable) ->
          List.of(file + ":", "- line " + line + ", which sets " + variable);
    };
  }

  /** Empty if all of it has been done already. */
  public List<Action> plan(List<Change> changes) throws Refusal {
    var actions = new ArrayList<Action>();
    var rewrites = new LinkedHashMap<Path, Action.Rewrite>();
    var removed = new HashSet<String>();
    for (Change change : changes) {
      switch (change) {
        case Change.JoinGroup(String account, String group) ->
            actions.add(
                new Action.Run(
                    tool("usermod", "-aG", group, account), tool("gpasswd", "-d", account, group)));
        // No service runs under another root.
        case Change.RestartService(String unit) ->
            actions.addAll(
                root.isRoot()
                    ? List.of(new Action.Run(tool("systemctl", "restart", unit), List.of()))
                    : List.of());
        case Change.AppendLine(HostPath file, String line) -> {
          Action.Rewrite draft = draft(file, rewrites);
          rewrites.put(
              draft.file(),
              new Action.Rewrite(
                  draft.file(), draft.before(), ProfileText.append(draft.after(), line)));
        }
        case Change.RemoveSetting(HostPath file, int line, String variable) -> {
          Action.Rewrite draft = draft(file, rewrites);
          // Two profiles may be links to one file.
          if (removed.add(draft.file() + ":" + line)) {
            rewrites.put(
                draft.file(),
                new Action.Rewrite(
                    draft.file(),
                    draft.before(),
                    ProfileText.remove(draft.after(), line, variable)));
          }
        }
      }
    }
    rewrites.values().stream()
        .filter(rewrite -> !rewrite.after().equals(rewrite.before().orElse("")))
        .forEach(actions::add);
    return actions;
  }

  /** The file that a link leads to is edited, so that the link stays one. */
  private Action.Rewrite draft(HostPath file, Map<Path, Action.Rewrite> earlier) throws Refusal {
    HostPath real =
        Links.follow(
                file,
                step ->
                    host.ask(Question.of(Question.Kind.LINK, step)).values().stream().findFirst())
            .orElseThrow(() -> new Refusal(Links.loop(file).reason()));
    Path local = LocalPaths.toLocal(root.resolve("." + real));
    Optional<String> text = SafeFile.read(local);
    return earlier.getOrDefault(local, new Action.Rewrite(local, text, text.orElse("")));
  }

  private List<String> tool(String name, String... arguments) {
    var command = new ArrayList<String>();
    if (host.user().ifKnown().filter(User::isRoot).isEmpty()) {
      command.add("sudo");
    }
    command.add(name);
    if (!root.isRoot()) {
      command.addAll(List.of("--root", root.toString()));
    }
    command.addAll(List.of(arguments));
    return command;
  }
}
