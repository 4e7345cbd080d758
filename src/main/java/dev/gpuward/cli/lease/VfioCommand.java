package dev.gpuward.cli.lease;

import dev.gpuward.base.Failure;
import dev.gpuward.base.JsonObject;
import dev.gpuward.base.Screen;
import dev.gpuward.base.Spelling;
import dev.gpuward.base.Text;
import dev.gpuward.cli.frame.Arguments;
import dev.gpuward.cli.frame.Command;
import dev.gpuward.cli.frame.Console;
import dev.gpuward.cli.frame.Settings;
import dev.gpuward.cli.frame.Syntax;
import dev.gpuward.cli.frame.Target;
import dev.gpuward.gpu.Gpu;
import dev.gpuward.gpu.GpuSelector;
import dev.gpuward.gpu.Inventory;
import dev.gpuward.gpu.PciAddress;
import dev.gpuward.host.Gap;
import dev.gpuward.host.Host;
import dev.gpuward.host.Listing;
import dev.gpuward.lease.run.Exit;
import dev.gpuward.lease.run.Inheritance;
import dev.gpuward.lease.run.Program;
import dev.gpuward.lease.run.Progress;
import dev.gpuward.lease.vfio.Lending;
import dev.gpuward.lease.vfio.Loan;
import dev.gpuward.lease.view.VfioView;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** gpuward vfio. */
public final class VfioCommand implements Command {
  private static final List<String> ACTIONS = List.of("status", "run");

  @Override
  public void describe(Syntax syntax) {
    syntax
        .example("gpuward vfio status", "can a card go to a virtual machine?")
        .example("gpuward vfio run -- ./run-vm.sh", "clear it, run that, and await its return")
        .option("--gpu", "GPU", "Which card: cardN or a PCI address.")
        .option("--before", "COMMAND", "For run: a shell command for once the card is drained.")
        .option("--after", "COMMAND", "For run: one for when it is back.")
        .flag("--force", "For run: lend it even if it drives a display.")
        .option("--wait", "DURATION", "For run: give up, with exit 75, if it is not clear by then.")
        .parameters("ACTION", "1..*", "status; or run, then -- and a command.")
        .actions(ACTIONS)
        .exit(FINE, "Done. For run, the code is the command's own.")
        .exit(Exit.NOT_GRANTED, "For run: the card was not lent.");
    Target.describe(syntax);
    Leasing.describeSocket(syntax);
  }

  @Override
  public int run(Arguments arguments, Console console) {
    return Spelling.choose("the action", arguments.parameters().getFirst(), ACTIONS).equals("run")
        ? lend(arguments, console)
        : status(arguments, console);
  }

  private static int status(Arguments arguments, Console console) {
    Target target = Target.of(arguments, console, _ -> {});
    return target.print(
        console,
        host -> {
          Listing<Lending> all = Lending.all(host);
          List<Lending> cards = chosen(all, host, arguments);
          if (arguments.has("--json")) {
            return target.json(
                JsonObject.report()
                    .put("gpus", cards.stream().map(card -> VfioView.json(card, host)).toList())
                    .put("gpus_incomplete", all.gap().map(Gap::reason)),
                FINE);
          }
          Screen screen = console.screen();
          cards.forEach(
              card ->
                  VfioView.print(
                      card, host, card.equals(cards.getFirst()) ? screen : screen.blank()));
          all.gap()
              .map(gap -> "There may be more GPUs: " + gap.reason() + ".")
              .or(() -> Optional.of("No GPU found.").filter(_ -> cards.isEmpty()))
              .ifPresent(screen::line);
          return target.text(screen, FINE);
        });
  }

  private static List<Lending> chosen(Listing<Lending> all, Host host, Arguments arguments) {
    if (arguments.value("--gpu").isEmpty()) {
      return all.seen();
    }
    var selector = new GpuSelector(arguments.value("--gpu").get()).unmasked(host::variable);
    List<Gpu> gpus = new Inventory(host).all().seen();
    List<Gpu> named = all.gap().isEmpty() ? selector.some(gpus) : selector.matching(gpus);
    List<PciAddress> addresses = Listing.of(named, "").collect(Gpu::pci).seen();
    return all.seen().stream().filter(card -> addresses.contains(card.address())).toList();
  }

  private static int lend(Arguments arguments, Console console) {
    Settings settings = Leasing.settings(arguments, console);
    int words = arguments.parameters().size() - 1;
    if (words == 0
        || Stream.of("--from", "--demo", "--ssh", "--container", "--distro", "--json")
            .anyMatch(arguments::has)) {
      throw new Failure(
          "`vfio run` runs a command on this machine, as in `gpuward vfio run -- ./run-vm.sh`");
    }
    var progress = new Progress(console.err(), false);
    try {
      Inheritance inheritance = Inheritance.read();
      Program program = Program.find(inheritance.lastArguments(words), inheritance);
      Host sys = new DaemonOptions(settings).sys();
      Lending card = only(chosen(Lending.all(sys), sys, arguments));
      List<String> obstacles = card.obstacles(arguments.has("--force"));
      if (!obstacles.isEmpty()) {
        throw new Exit(
            Exit.NOT_GRANTED,
            card.label() + " cannot be passed through: " + String.join("; ", obstacles));
      }
      card.resetWarning().ifPresent(progress::warn);
      return new Loan(
              card,
              program,
              arguments.value("--before"),
              arguments.value("--after"),
              settings.duration("--wait"))
          .run(Leasing.dialer(settings), Leasing.thisMachine(console), progress);
    } catch (Exit exit) {
      progress.warn(String.valueOf(exit.getMessage()));
      return exit.code();
    } catch (IOException e) {
      throw Failure.of("cannot wrap the command", e);
    }
  }

  private static Lending only(List<Lending> cards) {
    if (cards.size() != 1) {
      throw new Failure(
          cards.isEmpty()
              ? "there is no GPU to lend"
              : "say which card to lend, with --gpu: there are "
                  + Text.and(cards.stream().map(Lending::label).toList()));
    }
    return cards.getFirst();
  }
}
