package dev.gpuward.lease;

import dev.gpuward.gpu.PciAddress;
import dev.gpuward.gpu.Vendor;
import dev.gpuward.lease.core.Card;
import java.util.List;
import java.util.Optional;

/** Cards for tests that need one and care nothing about it. */
public final class Cards {
  public static final Card ANY =
      new Card(
          new PciAddress(0, 0x300),
          Vendor.AMD,
          "card0",
          List.of(),
          "GPU",
          false,
          Optional.empty(),
          Optional.empty());

  private Cards() {}
}
