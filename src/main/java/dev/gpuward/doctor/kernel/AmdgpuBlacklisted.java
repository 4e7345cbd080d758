package dev.gpuward.doctor.kernel;

import static dev.gpuward.gpu.Vendor.AMD;
import static java.util.stream.Collectors.joining;

import dev.gpuward.base.Text;
import dev.gpuward.doctor.Fault;
import dev.gpuward.doctor.Rule;
import dev.gpuward.doctor.RuleInfo;
import dev.gpuward.doctor.remedy.RootCommands;
import dev.gpuward.gpu.amd.Driver;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Undecided;
import dev.gpuward.machine.Machine;
import dev.gpuward.system.Platform;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** AMD's installer blacklists the kernel's own driver, and an uninstall may leave that behind. */
final class AmdgpuBlacklisted extends Rule {

  AmdgpuBlacklisted() {
    super(
        new RuleInfo("amdgpu-blacklisted", RuleInfo.Area.DRIVER, "The driver is blacklisted")
            .alsoCalled("fix-5-amdgpu-load")
            .on(Platform.LINUX)
            .needsGpuOf(AMD)
            .causedBy(RuleInfo.ANY_ABOVE)
            .holdsWhen(
                "amdgpu is not loaded, and a modprobe.d file or a kernel option blacklists it.")
            .mendedBy("Delete the line, rebuild the initramfs and load the driver."));
  }

  @Override
  public List<Fault> judge(Machine machine) throws Undecided {
    Driver driver = machine.driver();
    if (driver.loaded().exists() || !driver.isBlacklisted()) {
      return CLEAR;
    }
    var admin = new RootCommands(machine);
    Fault fault =
        Fault.error("The amdgpu driver is blacklisted")
            .because("It is not loaded", driver.loaded());
    driver
        .blacklistLines()
        .seen()
        .forEach(line -> fault.because("A line tells modprobe not to load it", line.toString()));
    if (!driver.blacklistLines().seen().isEmpty()) {
      fault.remedy(deleteLines(machine));
    }
    Optional<String> option = driver.blacklistOption().ifKnown();
    if (option.isEmpty()) {
      return fault.remedy("Load the driver:", admin.run("modprobe", "amdgpu")).found();
    }
    // The option may name other modules too, and those stay.
    String others =
        Text.split(option.get().replaceFirst(".*?=", ""), ',').stream()
            .filter(module -> !module.equals("amdgpu"))
            .collect(joining(","));
    var commands = new ArrayList<>(admin.removeKernelOption(option.get()));
    if (others.matches("[\\w,-]+")) {
      commands.addAll(admin.addKernelOption(option.get().replaceFirst("=.*", "=") + others));
    }
    return fault
        .because("The kernel was started with " + option.get(), driver.blacklistOption())
        .remedy("Take amdgpu out of that kernel option:", commands)
        .then("reboot")
        .found();
  }

  static Fault.Step deleteLines(Machine machine) {
    var admin = new RootCommands(machine);
    Listing<String> edits =
        machine
            .driver()
            .blacklistLines()
            .map(Driver.Line::file)
            .distinct()
            .map(
                file ->
                    admin.run(
                        "sed", "-i", "-E", "/^\\s*(blacklist|install)\\s+amdgpu(\\s|$)/d", file));
    return new Fault.Step(
        "Delete the blacklist line, from the boot image too:",
        Stream.concat(edits.seen().stream(), Stream.of(admin.rebuildInitramfs())).toList());
  }
}
