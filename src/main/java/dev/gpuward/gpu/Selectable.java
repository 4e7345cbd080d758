package dev.gpuward.gpu;

import java.util.List;

/** A GPU, in whatever form a command knows it, that a {@link GpuSelector} can choose. */
public interface Selectable {
  /** All that a person may call it, such as "card1", "0000:03:00.0", "gfx1100" and "amd". */
  List<String> names();

  /** How a list of choices shows it, such as "card1 (Radeon RX 7900 XTX, 0000:03:00.0)". */
  String asChoice();
}
