package dev.gpuward.runtime;

import static dev.gpuward.Machines.ubuntu;
import static dev.gpuward.survey.sample.Model.MI300X;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gpuward.base.Failure;
import dev.gpuward.binary.ElfFile;
import dev.gpuward.gpu.PciAddress;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Listing;
import dev.gpuward.survey.sample.FakeMachine;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RuntimeDevicesTest {
  private static RuntimeDevices listed(FakeMachine machine, String... addresses) {
    Host host = machine.bytes("/b/libggml.so", new ElfFile().bytes()).host();
    List<Device> devices =
        IntStream.range(0, addresses.length)
            .mapToObj(
                i ->
                    new Device(
                        i,
                        "ROCm" + i,
                        "",
                        "gpu",
                        Optional.empty(),
                        Optional.empty(),
                        new StableGpuIds(PciAddress.parse(addresses[i]), Optional.empty())))
            .toList();
    return new RuntimeDevices(
        Builds.at(host, HostPath.of("/b")).getFirst(),
        new DeviceReply(Optional.empty(), Listing.of(devices, ""), List.of(), List.of()),
        GpuEvidence.of(host).withLabels(host));
  }

  @Test
  void evidenceNeverBecomesInventory() {
    RuntimeDevices listed = listed(ubuntu().with(MI300X, MI300X));

    assertThat(listed.devices()).isEmpty();
    assertThat(listed.otherAdapters().seen()).hasSize(2);
    assertThatThrownBy(() -> listed.resolve("pci:0000:03:00.0"))
        .hasMessageContaining("None was found");
  }

  @Test
  void aLabelIsDroppedOnlyForADeviceAtItsAddress() {
    String lspci =
        """
        0000:03:00.0 Processing accelerators: Advanced Micro Devices, Inc. [AMD/ATI] MI300X
        0000:21:00.0 VGA compatible controller: Advanced Micro Devices, Inc. [AMD/ATI] Radeon
        0000:22:00.0 VGA compatible controller: Advanced Micro Devices, Inc. [AMD/ATI] Radeon
        0000:23:00.0 VGA compatible controller: ASPEED Technology, Inc. Graphics""";
    RuntimeDevices listed =
        listed(ubuntu().with(MI300X).program("/usr/bin/lspci", List.of("-D"), 0, lspci), "03:00.0");

    assertThat(listed.otherAdapters().seen())
        .flatExtracting(adapter -> adapter.pins().all())
        .containsExactly("pci:0000:21:00.0", "pci:0000:22:00.0");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ROCm1",
        "hip1",
        "HIP01",
        "pci:04:00.0",
        "PCI:0000:04:00.0",
        "uuid:GPU-A1B2C3D4E5F60701",
        "uuid:a1b2c3d4e5f60701"
      })
  void everySpellingOfASelectorGivesTheRuntimesOwn(String selector) {
    assertThat(listed(ubuntu().with(MI300X, MI300X), "03:00.0", "04:00.0").resolve(selector).name())
        .isEqualTo("ROCm1");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"HIP", "ROCm0x", "CUDA0", "7", "pci:0", "pci:0000:09:00.0", "uuid:ff", "uuid:"})
  void theOnlyGpuIsNotTakenForASelectorThatMissesIt(String selector) {
    assertThatThrownBy(() -> listed(ubuntu().with(MI300X), "03:00.0").resolve(selector))
        .isInstanceOf(Failure.class)
        .hasMessageContaining("pci:0000:03:00.0");
  }

  @Test
  void aSharedAddressIsAmbiguousAndAPlaceholderIsNoAddress() {
    RuntimeDevices listed = listed(ubuntu().with(MI300X), "03:00.0", "03:00.0", "00000000:00:00.0");

    assertThatThrownBy(() -> listed.resolve("pci:03:00.0"))
        .hasMessageContaining("matches 2 devices");
    assertThat(listed.devices().getFirst().pins().uuid()).isEmpty();
    assertThat(listed.devices().getLast().pins().all()).isEmpty();
  }
}
