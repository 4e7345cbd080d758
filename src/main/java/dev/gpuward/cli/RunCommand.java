package dev.gpuward.cli;

import dev.gpuward.base.Failure;
import dev.gpuward.base.Numbers;
import dev.gpuward.base.Sizes;
import dev.gpuward.base.Spelling;
import dev.gpuward.host.HostPath;
import dev.gpuward.lease.core.Conduct;
import dev.gpuward.lease.core.Priority;
import dev.gpuward.lease.core.Role;
import dev.gpuward.lease.core.Terms;
import dev.gpuward.lease.run.Exit;
import dev.gpuward.lease.run.Inheritance;
import dev.gpuward.lease.run.Program;
import dev.gpuward.lease.run.Progress;
import dev.gpuward.lease.run.Wish;
import dev.gpuward.lease.run.Wrapper;
import dev.gpuward.lease.wire.Dialer;
import dev.gpuward.lease.wire.TermsJson;
import dev.gpuward.os.Signal;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** gpuward run. */
final class RunCommand implements Command {
  private static final List<Priority> PRIORITIES =
      List.of(Priority.FOREGROUND, Priority.INTERACTIVE, Priority.BATCH);

  @Override
  public void describe(Syntax syntax) {
    syntax
        .example("gpuward run -- python train.py", "a whole card, when one is free")
        .example("gpuward run --needs 12G -- ./render", "share a card")
        .example("gpuward run --gpus 4 --priority batch -- ./job", "")
        .list(
            "--gpu",
            "GPU",
            "Which cards: card0, nvidia:1, a PCI address or a UUID; or amd or nvidia for any.")
        .option("--gpus", "N", "Take any N cards.")
        .option("--needs", "SIZE", "Lease this much of each card, instead of all of it.")
        .option("--as", "NAME", "The lease's name. By default, the program's.")
        .option(
            "--priority",
            "CLASS",
            "foreground, interactive (the default) or batch. A higher one stops a lower.")
        .flag("--pinned", "Never be stopped for another lease.")
        .option("--wait", "DURATION", "Give up after this long, with exit 75.")
        .option(
            "--contested",
            "CHOICE",
            "If programs without a lease use the card: go (the default) or wait.")
        .option("--drain-signal", "SIGNAL", "What asks the command to stop (TERM).")
        .option("--grace", "DURATION", "How long it then has before it is killed (30s).")
        .flag("--fail-closed", "With no daemon, exit 75 instead of running without a lease.")
        .flag("-q --quiet", "Print only warnings.");
    Leasing.describeSocket(syntax).command("The command, and its arguments.");
  }

  @Override
  public int failureCode() {
    return System.getProperty("os.name").equals("Linux") ? Exit.OWN_ERROR : COULD_NOT;
  }

  @Override
  public int run(Arguments arguments, Console console) {
    Settings settings = Leasing.settings(arguments, console);
    Dialer dialer = Leasing.dialer(settings);
    if (arguments.parameters().isEmpty()) {
      throw new Failure("say what to run, as in `gpuward run -- python train.py`");
    }
    Wish wish = wish(arguments, settings);
    var progress = new Progress(console.err(), arguments.has("--quiet"));
    try {
      Inheritance inheritance = Inheritance.read();
      Program program =
          Program.find(inheritance.lastArguments(arguments.parameters().size()), inheritance);
      return new Wrapper(wish, program, dialer, Leasing.thisMachine(console), progress).run();
    } catch (Exit exit) {
      progress.warn(String.valueOf(exit.getMessage()));
      return exit.code();
    } catch (IOException e) {
      throw Failure.of("cannot wrap the command", e);
    }
  }

  private static Wish wish(Arguments arguments, Settings settings) {
    Optional<Long> needs = arguments.value("--needs").map(text -> Sizes.parse("--needs", text));
    if (needs.equals(Optional.of(0L))) {
      throw new Failure("--needs must be more than 0. Leave it out for a whole card.");
    }
    var terms =
        new Terms(
            name(arguments),
            settings.choice("--priority", PRIORITIES).orElse(Priority.INTERACTIVE),
            needs,
            arguments.has("--pinned"),
            settings.choice("--contested", List.of("go", "wait")).equals(Optional.of("wait")),
            settings.duration("--wait"),
            arguments
                .value("--drain-signal")
                .map(
                    name ->
                        Spelling.choose(
                            "--drain-signal",
                            name.replaceFirst("(?i)^SIG", ""),
                            TermsJson.DRAIN_SIGNALS))
                .orElse(Signal.TERM),
            settings.duration("--grace").orElse(Terms.DEFAULT_GRACE),
            Conduct.of(Role.JOB));
    Optional<Integer> count =
        arguments
            .value("--gpus")
            .map(
                text ->
                    Numbers.natural(text)
                        .filter(number -> number > 0)
                        .orElseThrow(
                            () ->
                                new Failure(
                                    "--gpus "
                                        + text
                                        + " is not a number of cards. To name cards, use --gpu.")));
    return new Wish(terms, arguments.values("--gpu"), count, settings.isOn("--fail-closed"));
  }

  private static String name(Arguments arguments) {
    Optional<String> given = arguments.value("--as");
    if (given
        .filter(name -> name.isBlank() || name.length() > TermsJson.LONGEST_NAME)
        .isPresent()) {
      throw new Failure("--as needs a name of 1 to " + TermsJson.LONGEST_NAME + " characters");
    }
    String program = HostPath.of(arguments.parameters().getFirst()).name();
    return given.orElse(
        program.isBlank()
            ? "command"
            : program.substring(0, Math.min(program.length(), TermsJson.LONGEST_NAME)));
  }
}
