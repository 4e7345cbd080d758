package dev.gpuward.doctor.kernel;

import static dev.gpuward.doctor.Entry.Trait.HINT_IF_UNUSED;
import static dev.gpuward.doctor.Entry.Trait.NEEDS_AMD_GPU;

import dev.gpuward.base.Durations;
import dev.gpuward.doctor.Entry;
import dev.gpuward.doctor.Fault;
import dev.gpuward.doctor.Rule;
import dev.gpuward.doctor.remedy.Admin;
import dev.gpuward.gpu.AmdCard;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Undecided;
import dev.gpuward.stack.Machine;
import dev.gpuward.system.Platform;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A hang that a reset cured is a warning; a GPU that did not come back is an error. */
final class GpuHang extends Rule {
  private static final String HANG = "ring \\S+ timeout|GPU reset begin|MES failed to respond";
  private static final String LOSS =
      "device lost from bus|GPU reset(\\(\\d+\\))? failed|GPU reset end with ret = -|ASIC reset failed|GPU Recovery Failed";
  private static final String RECOVERY = "GPU reset(\\(\\d+\\))? succeeded";

  GpuHang() {
    super(
        new Entry("gpu-hang", Entry.Area.GPU, "The GPU has hung since boot")
            .on(Platform.LINUX)
            .with(NEEDS_AMD_GPU, HINT_IF_UNUSED)
            .causedBy("dkms-on-apu", "firmware-known-bad", "ras-errors", "override-wrong")
            .holdsWhen(
                "The kernel log has a ring timeout, a GPU reset or a scheduler that failed to respond. It is an error if the GPU was lost or a reset failed. With --since, only such an error counts at any age.")
            .mendedBy(
                "Reboot; check power, risers and clocks; update the kernel and the firmware."));
  }

  @Override
  public List<Fault> judge(Machine machine) throws Undecided {
    Listing<String> signs =
        matching(machine.driver().log(), HANG + "|" + LOSS)
            .filter(
                line ->
                    !isAbout(
                        machine.gpus().cards().filter(card -> !machine.amd().isMeant(card)), line));
    if (signs.isEmpty()) {
      return CLEAR;
    }
    Listing<String> losses = matching(signs, LOSS).filter(loss -> !recoveredAfter(loss, machine));
    // A GPU that never came back is lost, however long ago it went.
    Optional<Long> since = machine.focus().demands().sinceMillis();
    if (since.isPresent() && losses.seen().isEmpty()) {
      signs =
          signs.filter(line -> machine.kernel().age(line).need() <= since.get() / Durations.SECOND);
      if (signs.isEmpty()) {
        return CLEAR;
      }
    }
    Listing<AmdCard> lost =
        machine
            .amd()
            .cards()
            .filter(card -> losses.any(line -> line.contains(card.address().toString())));
    Fault fault =
        losses.seen().isEmpty()
            ? Fault.warning(
                    "The GPU has hung "
                        + since
                            .map(span -> "in the last " + Durations.format(span))
                            .orElse("since the machine started"))
                .quoting(signs)
            : Fault.error(
                    (lost.seen().isEmpty() ? "A GPU" : named(lost))
                        + " was lost and did not come back")
                .quoting(losses);
    var admin = new Admin(machine);
    return fault
        .remedy(
            "Check its power cables and any riser or dock, and undo any overclock or undervolt.")
        .remedy(
            "If it happens again, update the kernel and the firmware:",
            admin.installNewerKernel(),
            admin.updateFirmware())
        .then("reboot")
        .found();
  }

  private static boolean isAbout(Listing<AmdCard> cards, String line) {
    return cards.seen().stream().anyMatch(card -> line.contains(card.address().toString()));
  }

  private static boolean recoveredAfter(String loss, Machine machine) {
    return machine.gpus().cards().seen().stream()
        .map(card -> machine.driver().log(card).seen())
        .filter(lines -> lines.contains(loss))
        .anyMatch(
            lines ->
                !matching(
                        Listing.of(lines.subList(lines.lastIndexOf(loss), lines.size()), ""),
                        RECOVERY)
                    .seen()
                    .isEmpty());
  }

  private static Listing<String> matching(Listing<String> lines, String regex) {
    Matcher matcher = Pattern.compile(regex).matcher("");
    return lines.filter(line -> matcher.reset(line).find());
  }
}
