package dev.gpuward.cli.lease;

import dev.gpuward.base.JsonObject;
import dev.gpuward.base.Screen;
import dev.gpuward.cli.frame.Arguments;
import dev.gpuward.cli.frame.Command;
import dev.gpuward.cli.frame.Console;
import dev.gpuward.cli.frame.Flag;
import dev.gpuward.cli.frame.Syntax;
import dev.gpuward.cli.frame.Target;
import dev.gpuward.gpu.GpuSelector;
import dev.gpuward.host.Listing;
import dev.gpuward.host.UnknownReason;
import dev.gpuward.lease.vfio.PassthroughCheck;
import dev.gpuward.lease.view.VfioView;
import java.util.List;

/** gpuward vfio status. */
final class VfioStatus implements Command {
  @Override
  public void describe(Syntax syntax) {
    syntax
        .example("gpuward vfio status", "can a card go to a virtual machine?")
        .option(VfioCommand.GPU, "Only this card: " + GpuSelector.FORMS + ".");
    Target.describe(syntax);
  }

  @Override
  public int run(Arguments arguments, Console console) {
    Target target = Target.of(arguments, console, _ -> {});
    return target.print(
        console,
        host -> {
          Listing<PassthroughCheck> all = PassthroughCheck.all(host);
          List<PassthroughCheck> cards = VfioCommand.chosen(all, host, arguments);
          if (arguments.has(Flag.JSON)) {
            return target.json(
                JsonObject.report()
                    .put("gpus", cards.stream().map(card -> VfioView.json(card, host)).toList())
                    .put("gpus_incomplete", all.whyIncomplete().map(UnknownReason::reason)),
                FINE);
          }
          Screen screen = console.screen();
          cards.forEach(
              card ->
                  VfioView.print(
                      card, host, card.equals(cards.getFirst()) ? screen : screen.blank()));
          if (all.whyIncomplete().isPresent()) {
            screen.line("There may be more GPUs: " + all.whyIncomplete().get().reason() + ".");
          } else if (cards.isEmpty()) {
            screen.line("No GPU found.");
          }
          return target.text(screen, FINE);
        });
  }
}
