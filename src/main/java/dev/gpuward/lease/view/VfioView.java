package dev.gpuward.lease.view;

import static java.util.stream.Collectors.joining;

import dev.gpuward.base.JsonObject;
import dev.gpuward.base.Screen;
import dev.gpuward.base.Text;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Host;
import dev.gpuward.host.Listing;
import dev.gpuward.host.UnknownReason;
import dev.gpuward.lease.vfio.DeviceUsers;
import dev.gpuward.lease.vfio.PassthroughCheck;
import java.util.List;
import java.util.Optional;

/** Whether cards can be lent to a virtual machine. */
public final class VfioView {
  private VfioView() {}

  public static JsonObject json(PassthroughCheck card, Host proc) {
    Listing<DeviceUsers.Opener> openers = card.openers(proc);
    return new JsonObject()
        .put("pci", card.address())
        .put("vendor", card.vendor())
        .put("driver", card.card().driver().ifKnown())
        .put(
            "iommu",
            card.group().whyUnknown().isEmpty()
                ? Optional.of(card.group().isKnown())
                : Optional.empty())
        .put(
            "group",
            card.group().ifKnown().map(members -> members.stream().map(VfioView::json).toList()))
        .put("boot_vga", card.isBootVga().ifKnown())
        .put("drives_display", card.drivesDisplay().ifKnown())
        .put("reset_method", card.resetMethod().ifKnown())
        .put("reset_warning", card.resetWarning())
        .put("obstacles", card.obstacles(false))
        .put(
            "openers",
            openers.seen().stream()
                .map(
                    opener ->
                        new JsonObject()
                            .put("pid", opener.pid())
                            .put("program", opener.program())
                            .put("node", opener.node()))
                .toList())
        .put("openers_incomplete", openers.whyIncomplete().map(UnknownReason::reason));
  }

  private static JsonObject json(PassthroughCheck.Member member) {
    return new JsonObject()
        .put("pci", member.address())
        .put("driver", member.driver().ifKnown())
        .put("bridge", member.isBridge().ifKnown());
  }

  public static void print(PassthroughCheck card, Host proc, Screen screen) {
    List<String> obstacles = card.obstacles(false);
    boolean isAway = card.card().driver().ifKnown().equals(Optional.of("vfio-pci"));
    screen.headline(
        obstacles.isEmpty() ? Screen.Tone.GOOD : Screen.Tone.BAD,
        card.label()
            + (isAway
                ? " is passed through."
                : obstacles.isEmpty() ? " can be passed through." : " cannot be passed through."));
    obstacles.forEach(why -> screen.prose(2, "- " + why));
    card.group()
        .ifKnown()
        .ifPresent(
            members ->
                row(
                    screen,
                    "Group",
                    members.stream()
                        .map(
                            member ->
                                member.address()
                                    + " "
                                    + (member.isBridge().ifKnown().orElse(false)
                                        ? "bridge"
                                        : show(member.driver())))
                        .collect(joining(", "))));
    row(screen, "Boot VGA", show(card.isBootVga().map(boot -> boot ? "yes" : "no")));
    row(
        screen,
        "Reset",
        show(card.resetMethod()) + card.resetWarning().map(warning -> "; " + warning).orElse(""));
    Listing<DeviceUsers.Opener> openers = card.openers(proc);
    row(
        screen,
        "Open in",
        (openers.seen().isEmpty() ? "no process seen" : Text.and(openers.seen()))
            + openers.whyIncomplete().map(cause -> "; " + cause.reason()).orElse(""));
  }

  private static void row(Screen screen, String title, String text) {
    screen.span(Screen.Tone.PLAIN, "  " + title + " ".repeat(10 - title.length())).rest(12, text);
  }

  private static String show(Fact<String> fact) {
    return fact.ifKnown().orElse(fact.isAbsent() ? "none" : "unknown");
  }
}
