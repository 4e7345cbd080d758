package dev.gpuward.cli.machine;

import dev.gpuward.base.Screen;
import dev.gpuward.cli.frame.Arguments;
import dev.gpuward.cli.frame.Syntax;
import dev.gpuward.cli.frame.Target;
import dev.gpuward.host.Host;
import dev.gpuward.storage.StorageReadiness;
import dev.gpuward.storage.view.AisCheckText;
import java.util.List;
import java.util.stream.Stream;

/** gpuward ais-check, which the image also ships under that name. */
public final class AisCheckCommand extends StorageCommand {
  @Override
  public void describe(Syntax syntax) {
    syntax
        .example("gpuward ais-check", "the table and the four checks")
        .example("gpuward ais-check -q", "only the exit code");
    Target.describeMachine(describeDetail(syntax));
  }

  /**
   * AMD's layout has no way to say "unknown" and prints False, so stderr says which results are
   * unknown.
   */
  @Override
  List<String> warnings(StorageReadiness readiness) {
    return Stream.concat(
            readiness.warnings().stream(),
            readiness.checks().stream()
                .filter(check -> check.holds().isEmpty())
                .map(check -> check.title() + " is unknown: " + check.evidence()))
        .toList();
  }

  @Override
  Target.Report report(
      Host host,
      StorageReadiness readiness,
      Target target,
      Arguments arguments,
      Screen screen,
      int exit) {
    return new Target.Report(
        AisCheckText.of(host, readiness, arguments.has(StorageCommand.VERBOSE)), exit);
  }
}
