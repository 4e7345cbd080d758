package dev.gpuward.cli.lease;

import dev.gpuward.cli.frame.Arguments;
import dev.gpuward.cli.frame.Console;
import dev.gpuward.cli.frame.Flag;
import dev.gpuward.cli.frame.LenientGroup;
import dev.gpuward.cli.frame.Verb;
import dev.gpuward.lease.service.Systemd;

/** gpuward service. */
public final class ServiceCommand extends LenientGroup {
  static final Flag DRY_RUN = new Flag("--dry-run");
  static final Flag SYSTEM = new Flag("--system");
  static final String SYSTEM_HELP = "The machine's service, instead of yours.";

  public ServiceCommand() {
    super(
        "service",
        "1",
        new Verb(
            "install",
            "Install the daemon as a systemd service, and start it.",
            ServiceInstall::new),
        new Verb("uninstall", "Stop the service, and remove it.", ServiceUninstall::new),
        new Verb("status", "Say whether the service is installed and active.", ServiceStatus::new));
  }

  static Systemd systemd(Arguments arguments, Console console) {
    Leasing.requireLinux();
    return Systemd.of(arguments.has(SYSTEM), console.environment(), Leasing.thisMachine(console));
  }
}
