package dev.gpuward.doctor.remedy;

import dev.gpuward.base.Shell;
import dev.gpuward.base.Text;
import dev.gpuward.doctor.Change;
import dev.gpuward.doctor.Fault;
import dev.gpuward.host.Listing;
import dev.gpuward.machine.Machine;
import dev.gpuward.system.Assignment;
import dev.gpuward.system.Environment;
import dev.gpuward.system.Platform;
import dev.gpuward.system.Service;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Steps that set or unset a variable for good: in a shell, in a service's unit, or on Windows. */
public final class VariableSteps {
  private final Machine machine;
  private final RootCommands admin;

  public VariableSteps(Machine machine) {
    this.machine = machine;
    this.admin = new RootCommands(machine);
  }

  /** For example "HIP_VISIBLE_DEVICES=1 in your shell". */
  public static String describe(Environment environment, String variable) {
    return variable
        + "="
        + Shell.quote(environment.variable(variable).ifKnown().orElse("?"))
        + " in "
        + environment.owner();
  }

  /** The profile line or unit line that sets it, where one is found. */
  public String origin(Environment environment, String variable) {
    return environment instanceof Service
        ? environment.variable(variable).source()
        : suspects(environment, variable)
            .findAny()
            .map(Assignment::place)
            .ifKnown()
            .orElse("$" + variable);
  }

  /** {@code purpose} starts the sentence, such as "Choose the card". */
  public Fault.Step set(String purpose, Environment environment, String variable, String value) {
    if (environment instanceof Service service) {
      String folder = "/etc/systemd/system/" + service.unit() + ".d";
      String file = folder + "/zz-" + variable.toLowerCase(Locale.ROOT) + ".conf";
      return new Fault.Step(
          purpose + " in " + service + ":",
          List.of(
              admin.run("mkdir", "-p", folder),
              "printf '[Service]\\nEnvironment=%s\\n' "
                  + Shell.quote(variable + "=" + value)
                  + " | "
                  + admin.run("tee", file),
              restart(service)));
    }
    if (machine.isOn(Platform.WINDOWS)) {
      return new Fault.Step(
          purpose + ", for new windows:", List.of("setx " + variable + " " + value));
    }
    return addToProfile(purpose, machine.profiles().exportLine(variable, value));
  }

  public Fault.Step addToProfile(String purpose, String line) {
    return machine
        .profiles()
        .main()
        .ifKnown()
        .map(
            profile ->
                new Fault.Step(
                    purpose + ", for new shells:",
                    List.of("echo " + Shell.quote(line) + " >> " + Shell.quote(profile))))
        .orElseGet(
            () ->
                new Fault.Step(
                    purpose + ", and put the same in your shell's profile:", List.of(line)));
  }

  /** What {@code fix} does for {@link #addToProfile}. */
  public List<Change> appending(String line) {
    return machine.isOn(Platform.WINDOWS)
        ? List.of()
        : machine
            .profiles()
            .main()
            .<Change>map(profile -> new Change.AppendLine(profile, line))
            .toListing()
            .seen();
  }

  public Fault.Step unset(Environment environment, String variable) {
    if (environment instanceof Service service) {
      return new Fault.Step(
          "Delete " + variable + " from " + origin(service, variable) + ", then:",
          List.of(restart(service)));
    }
    if (machine.isOn(Platform.WINDOWS)) {
      return new Fault.Step(
          "Delete it under \"Edit environment variables\", or, if it is your own:",
          List.of("reg delete HKCU\\Environment /v " + variable + " /f"));
    }
    List<String> places = suspects(environment, variable).map(Assignment::place).seen();
    String where =
        !places.isEmpty()
            ? "Delete " + variable + " from " + Text.and(places)
            : machine.containerMark().isKnown()
                ? "Drop " + variable + " from the container's command or compose file"
                : "Delete " + variable + " from the script that sets it";
    return new Fault.Step(
        where + ". For this shell:", List.of(machine.profiles().unsetLine(variable)));
  }

  /** What {@code fix} does for {@link #unset}: only a person's own profiles are edited. */
  public List<Change> removing(Environment environment, String variable) {
    return environment instanceof Service
        ? List.of()
        : inEffect(environment, variable)
            .filter(line -> machine.profiles().isPersonal(line.file()))
            .<Change>map(line -> new Change.RemoveSetting(line.file(), line.line(), variable))
            .seen();
  }

  /**
   * A line with another value is an alias, or is meant for another machine that shares the file.
   */
  private Listing<Assignment> inEffect(Environment environment, String variable) {
    Optional<String> value = environment.variable(variable).ifKnown();
    return machine
        .profiles()
        .setting(variable)
        .filter(line -> value.equals(Optional.of(line.value())));
  }

  /** A line that builds its value from other variables matches none, and is still worth citing. */
  private Listing<Assignment> suspects(Environment environment, String variable) {
    Listing<Assignment> lines = inEffect(environment, variable);
    return lines.seen().isEmpty() ? machine.profiles().setting(variable) : lines;
  }

  private String restart(Service service) {
    return admin.run("systemctl", "daemon-reload")
        + " && "
        + admin.run("systemctl", "restart", service.unit());
  }
}
