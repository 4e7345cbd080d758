package dev.gpuward.cli;

import dev.gpuward.base.Failure;
import dev.gpuward.base.Screen;
import dev.gpuward.base.Spelling;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Every command, grouped by job. Only the one that is run is loaded. */
final class Commands {
  record Listed(String job, String name, String summary, Supplier<Command> command) {}

  static final List<Listed> ALL =
      List.of(
          new Listed(
              "Diagnose",
              "doctor",
              "Say whether the GPU works, why not, and how to mend it.",
              DoctorCommand::new),
          new Listed(
              "Diagnose",
              "fix",
              "Apply a remedy where that is safe, after showing it; print the others.",
              FixCommand::new),
          new Listed(
              "Diagnose",
              "explain",
              "List the faults that the doctor knows, or describe one.",
              ExplainCommand::new),
          new Listed("Look", "gpus", "List the GPUs, and who uses their memory.", GpusCommand::new),
          new Listed(
              "Look",
              "examine",
              "Show every fact that the doctor sees, and where it came from.",
              ExamineCommand::new),
          new Listed(
              "Look",
              "capture",
              "Freeze this machine in a file that is safe to attach to a bug report.",
              CaptureCommand::new),
          new Listed(
              "Look",
              "diff",
              "Say what changed between two captures, or since one.",
              DiffCommand::new),
          new Listed(
              "Fleet",
              "fleet",
              "Feed Prometheus, Slurm and Kubernetes; survey many machines.",
              FleetCommand::new),
          new Listed(
              "Run",
              "runtime",
              "Choose the native build that fits, and ask it for its devices.",
              RuntimeCommand::new),
          new Listed(
              "Lease",
              "daemon",
              "Govern this machine's GPUs, so that programs take turns.",
              DaemonCommand::new),
          new Listed("Lease", "run", "Run a command once a GPU has room for it.", RunCommand::new),
          new Listed(
              "Lease", "status", "Show who has the GPUs, who waits, and why.", StatusCommand::new),
          new Listed("Lease", "events", "List what happened to leases.", EventsCommand::new),
          new Listed(
              "Lease", "stop", "End a lease, and wait until its memory is back.", StopCommand::new),
          new Listed("Lease", "reclaim", "List stuck leases, or clear them.", ReclaimCommand::new),
          new Listed(
              "Lease",
              "hold",
              "Clear the GPUs, and keep them for something else.",
              HoldCommand::new),
          new Listed("Lease", "resume", "Bring a parked engine back.", ResumeCommand::new),
          new Listed("Lease", "vfio", "Lend a GPU to a virtual machine.", VfioCommand::new),
          new Listed("Lease", "service", "Run the daemon under systemd.", ServiceCommand::new),
          new Listed(
              "Lease",
              "bench",
              "Time a switch, or prove leasing, on your own GPU.",
              BenchCommand::new),
          new Listed("Lease", "config", "Check the config file.", ConfigCommand::new),
          new Listed(
              "Storage",
              "storage",
              "Say which volumes can use hipFile's fastpath, and why not.",
              StorageCommand::new),
          new Listed(
              "Storage",
              "ais-check",
              "The same, in the layout of AMD's ais-check.",
              AisCheckCommand::new),
          new Listed(
              "Test",
              "lane",
              "Run a project's tests on several kinds of GPU, and drop none.",
              LaneCommand::new));

  private Commands() {}

  static Optional<Listed> find(String name) {
    return ALL.stream()
        .filter(listed -> listed.name().equals(name.equals("diagnose") ? "doctor" : name))
        .findAny();
  }

  static Failure unknown(String name) {
    return new Failure(
        "there is no command "
            + name
            + "."
            + (name.contains("/") || name.equals(".")
                ? " For a project's folder, try `gpuward doctor " + name + "`."
                : Spelling.suggest(name, ALL.stream().map(Listed::name).toList()))
            + " See `gpuward --help`.");
  }

  static String help() {
    var screen =
        new Screen(Screen.Abilities.PLAIN)
            .line("gpuward looks after GPU machines, AMD first.")
            .blank()
            .line("  gpuward           does the GPU work, and if not, why?")
            .line("  gpuward gpus      what is there, and who uses it?")
            .line("  gpuward --demo    the same for a sample machine");
    String job = "";
    for (Listed listed : ALL) {
      if (!listed.job().equals(job)) {
        job = listed.job();
        screen.blank().line(job + ":");
      }
      screen.line(
          "  " + listed.name() + " ".repeat(11 - listed.name().length()) + listed.summary());
    }
    return screen
        .blank()
        .line(
            "`gpuward COMMAND --help` has each command's options; `gpuward --version` the version.")
        .toString();
  }
}
