package dev.gpuward.cli.machine;

import static java.util.stream.Collectors.joining;

import dev.gpuward.base.Failure;
import dev.gpuward.base.Text;
import dev.gpuward.cli.frame.Arguments;
import dev.gpuward.cli.frame.Command;
import dev.gpuward.cli.frame.Console;
import dev.gpuward.cli.frame.Flag;
import dev.gpuward.cli.frame.Syntax;
import dev.gpuward.cli.frame.Target;
import dev.gpuward.cli.frame.ValueOption;
import dev.gpuward.doctor.Catalog;
import dev.gpuward.doctor.Diagnosis;
import dev.gpuward.doctor.Doctor;
import dev.gpuward.doctor.Inquiry;
import dev.gpuward.doctor.RuleInfo;
import dev.gpuward.doctor.fix.Planner;
import dev.gpuward.host.Host;
import dev.gpuward.host.live.LiveHost;
import dev.gpuward.machine.Machine;
import dev.gpuward.system.Platform;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;

/** gpuward fix. Its exit codes are rocm-cli's. */
public final class FixCommand implements Command {
  private static final Flag DRY_RUN = new Flag("--dry-run");
  private static final Flag YES = new Flag("-y --yes");
  private static final Flag UNDO = new Flag("--undo");
  private static final ValueOption DIR = new ValueOption("--dir", "DIR");

  private static final int WRONG_PLATFORM = 3;

  @Override
  public void describe(Syntax syntax) {
    syntax
        .example("gpuward fix", "go through the findings")
        .example("gpuward fix render-group --dry-run", "only show the change")
        .example("gpuward fix --undo", "take the last one back")
        .parameters("ID", "0..1", "A check's id, or the id that AMD's rocm-cli has for it.")
        .option(DRY_RUN, "Show what would change, and change nothing.")
        .option(YES, "Do not ask.")
        .option(UNDO, "Take back the last fix, or the last of that id.")
        .option(DIR, "A project or an application, whose Python or libraries are meant.")
        .exit(FINE, "Done, a dry run, or a remedy was printed.")
        .exit(WRONG_PLATFORM, "The check is for another platform.")
        .exit(FixDialogue.FAILED, "A command failed, or an edit or an undo was not safe.")
        .exit(FixDialogue.DECLINED, "Declined, or there was no terminal to ask on.");
    FocusOptions.describe(syntax);
    Target.describeMachine(syntax);
  }

  @Override
  public int run(Arguments arguments, Console console) {
    for (String word : arguments.parameters()) {
      if (word.equals(".") || word.contains("/")) {
        throw new Failure("fix takes a check's id. For a project's folder, try --dir " + word);
      }
    }
    List<RuleInfo> named =
        arguments.parameters().stream().flatMap(id -> Catalog.named(id).stream()).toList();
    Target target = Target.of(arguments, console);
    var dialogue = new FixDialogue(console, arguments.has(DRY_RUN), arguments.has(YES));
    if (target.root().isEmpty() && (arguments.has(UNDO) || !arguments.has(DRY_RUN))) {
      throw new Failure(
          "fix changes only the machine that it runs on"
              + (arguments.has(UNDO) ? "" : ". Add --dry-run to see what it would do there."));
    }
    if (arguments.has(UNDO)) {
      return dialogue.undo(target.root().orElseThrow(), named);
    }

    Function<Host, Machine> machine =
        host -> new Machine(host, FocusOptions.of(arguments, arguments.value(DIR), host));
    Supplier<Look> look =
        () ->
            target
                .source()
                .read(
                    machine.andThen(
                        found ->
                            new Look(
                                found.possiblePlatforms(),
                                Doctor.diagnose(found, Inquiry.EVERYTHING))));
    Look before = look.get();
    if (!named.isEmpty()
        && named.stream()
            .allMatch(entry -> Collections.disjoint(entry.platforms(), before.platforms()))) {
      console.tell(
          named.getFirst().id()
              + " is for the platform "
              + Text.and(named.getFirst().platforms())
              + ", and this machine's is "
              + before.platforms().stream().map(String::valueOf).collect(joining(" or "))
              + ". `gpuward fix` goes through what applies here.");
      return WRONG_PLATFORM;
    }
    Optional<Planner> planner =
        target.root().map(root -> new Planner(new LiveHost(root, console.environment()), root));
    int exit = dialogue.mend(before.diagnosis(), named, planner, () -> look.get().diagnosis());
    target.note().ifPresent(note -> console.out().print(console.screen().blank().prose(0, note)));
    return exit;
  }

  private record Look(Set<Platform> platforms, Diagnosis diagnosis) {}
}
