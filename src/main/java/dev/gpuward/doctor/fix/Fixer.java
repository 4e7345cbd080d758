package dev.gpuward.doctor.fix;

import dev.gpuward.base.Shell;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Programs;
import dev.gpuward.host.live.LiveHost;
import dev.gpuward.os.Child;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;

/** Makes changes and takes them back. A change is recorded before it is made. */
public final class Fixer {
  /** Long enough to find and type a password for sudo. */
  private static final Duration DEADLINE = Duration.ofMinutes(5);

  private final Map<String, String> environment;
  private final Records records;

  public Fixer(Map<String, String> environment) {
    this.environment = environment;
    this.records = new Records(environment);
  }

  /** If one action fails, the record keeps those that were made. */
  public void apply(HostPath root, String id, List<Action> actions) throws Refusal {
    Records.Applied record = records.add(root, id, actions);
    for (int done = 0; done < actions.size(); done++) {
      try {
        perform(actions.get(done));
      } catch (Refusal refusal) {
        Records.keep(record.with(actions.subList(0, done)));
        throw refusal;
      }
    }
  }

  /** The actions that take a fix back; refused if one of its files has changed since. */
  public static List<Action> reversal(Records.Applied applied) throws Refusal {
    var actions = new ArrayList<Action>();
    for (Action action : applied.actions()) {
      switch (action) {
        case Action.Run(List<String> command, List<String> undo) ->
            actions.add(new Action.Run(undo.isEmpty() ? command : undo, List.of()));
        case Action.Rewrite(Path file, Optional<String> before, String after) -> {
          Optional<String> now = SafeFile.read(file);
          if (now.equals(before)) {
            continue;
          }
          if (!now.equals(Optional.of(after))) {
            throw new Refusal(
                file
                    + " has changed since the fix, so nothing was undone. Its earlier text is in "
                    + applied.file()
                    + "; delete that to move on");
          }
          actions.add(new Action.Rewrite(file, now, before.orElse("")));
        }
      }
    }
    return actions;
  }

  public void undo(Records.Applied applied) throws Refusal {
    for (Action action : reversal(applied)) {
      boolean wasCreated =
          action instanceof Action.Rewrite undoing
              && applied.actions().stream()
                  .anyMatch(
                      made ->
                          made instanceof Action.Rewrite rewrite
                              && rewrite.file().equals(undoing.file())
                              && rewrite.before().isEmpty());
      if (wasCreated) {
        SafeFile.write(((Action.Rewrite) action).file(), Optional.empty());
      } else {
        perform(action);
      }
    }
    Records.keep(applied.with(List.of()));
  }

  private void perform(Action action) throws Refusal {
    switch (action) {
      case Action.Run(List<String> command, _) -> run(command);
      case Action.Rewrite(Path file, Optional<String> before, String after) -> {
        if (!SafeFile.read(file).equals(before)) {
          throw new Refusal(file + " changed while gpuward waited, and was left alone");
        }
        SafeFile.write(file, Optional.of(after));
      }
    }
  }

  private void run(List<String> command) throws Refusal {
    String line = Shell.line(command);
    HostPath program =
        Programs.find(
                new LiveHost(HostPath.ROOT, environment), command.getFirst(), "/usr/sbin", "/sbin")
            .ifKnown()
            .orElseThrow(
                () ->
                    new Refusal(
                        "cannot run `" + line + "`: " + command.getFirst() + " is not installed"));
    try {
      Child.Output output =
          Child.run(
              Child.program(
                  Stream.concat(Stream.of(program.toString()), command.stream().skip(1)).toList(),
                  environment),
              new byte[0],
              DEADLINE);
      if (output.exit() != 0) {
        throw new Refusal(
            "`"
                + line
                + "` failed: "
                + output
                    .stderr()
                    .strip()
                    .lines()
                    .findFirst()
                    .orElse("exit status " + output.exit()));
      }
    } catch (IOException e) {
      throw new Refusal("cannot run `" + line + "`", e);
    } catch (TimeoutException _) {
      throw new Refusal("`" + line + "` did not finish");
    }
  }
}
