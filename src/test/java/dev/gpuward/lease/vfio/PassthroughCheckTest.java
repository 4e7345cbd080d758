package dev.gpuward.lease.vfio;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuward.gpu.PciAddress;
import dev.gpuward.survey.sample.FakeMachine;
import dev.gpuward.survey.sample.Model;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PassthroughCheckTest {
  private static final String GROUP = FakeMachine.gpu(0) + "/iommu_group/devices/";
  private static final String BUS = "/sys/bus/pci/devices/";

  private final FakeMachine machine =
      FakeMachine.ubuntu()
          .with(Model.RX_7900_XTX, Model.RX_7900_XTX)
          .file(GROUP + "0000:03:00.0", "")
          .file(GROUP + "0000:03:00.1", "")
          .file(GROUP + "0000:01:00.0", "")
          .file(FakeMachine.gpu(0) + "/drm/renderD128/dev", "226:128")
          .file(BUS + "0000:01:00.0/class", "0x060400")
          .file(BUS + "0000:03:00.1/sound/card2/id", "HDMI");

  private PassthroughCheck card() {
    return PassthroughCheck.all(machine.host()).seen().getFirst();
  }

  @Test
  void bridgesAndItsOwnFunctionsMayShareItsGroupButNoOtherDevice() {
    assertThat(card().obstacles(false)).isEmpty();

    machine
        .file(GROUP + "0000:09:00.0", "")
        .file(BUS + "0000:09:00.0/class", "0x010802")
        .link(BUS + "0000:09:00.0/driver", "../nvme");
    assertThat(card().obstacles(true))
        .containsExactly("0000:09:00.0 (nvme) is in its IOMMU group, and would have to go too");

    machine.unreadable(GROUP);
    assertThat(card().obstacles(true)).singleElement().asString().contains("may not be read");
  }

  @Test
  void aCardWithADisplayIsLentOnlyByForce() {
    machine.file(FakeMachine.gpu(0) + "/drm/card0/card0-DP-1/enabled", "enabled");

    assertThat(card().obstacles(false))
        .singleElement()
        .asString()
        .startsWith("it drives a display");
    assertThat(card().obstacles(true)).isEmpty();
  }

  @Test
  void aFunctionThatHasLeftTheBusIsNotBack() {
    PassthroughCheck card = card();
    Map<PciAddress, String> drivers = Map.of(card.address(), "amdgpu");

    assertThat(card.away(drivers)).isEmpty();
    machine.without(FakeMachine.gpu(0));
    assertThat(
            new PassthroughCheck(
                    machine.host(), card.card(), card.vendor(), card.gfx(), card.group())
                .away(drivers))
        .containsExactly(card.address());
  }

  @Test
  void whatCannotBeReadClearsNeitherAnOpenerNorAFunction() {
    machine
        .process(10, "ours", 0, 0)
        .unreadable(FakeMachine.gpu(0) + "/drm")
        .unreadable(BUS + "0000:03:00.1");

    assertThat(card().openers(machine.host()).seen())
        .extracting(DeviceUsers.Opener::pid)
        .containsExactly(10);
    assertThat(card().obstacles(true))
        .singleElement()
        .asString()
        .startsWith("its functions and their drivers are not known");
  }

  @Test
  void aSharedNodeCountsOnlyForAProcessWithNoOtherCard() {
    machine
        .process(10, "ours", 0, 0)
        .process(11, "theirs", 1, 0)
        .link("/proc/11/fd/6", "/dev/kfd")
        .link("/proc/12/fd/6", "/dev/kfd")
        .link("/proc/13/fd/6", "/dev/snd/pcmC2D3p")
        .link("/proc/14/fd/6", "/dev/snd/controlC20");

    assertThat(card().openers(machine.host()).seen())
        .extracting(DeviceUsers.Opener::pid)
        .containsExactly(10, 12, 13);
  }
}
