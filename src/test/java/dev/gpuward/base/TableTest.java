package dev.gpuward.base;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class TableTest {
  private static String printed(Table table, int columns) {
    var screen = new Screen(new Screen.Abilities(columns, false, false));
    table.print(screen);
    return screen.toString();
  }

  @Test
  void columnsThatDoNotFitMakeASecondTable() {
    var table = new Table("CARD", "NAME", "MEMORY", "BUSY").alignRight("BUSY");
    table.add(List.of("card0", "Radeon RX 7900", "17 / 24 GiB", "9%"));

    assertThat(printed(table, 40))
        .isEqualTo(
            "CARD   NAME            MEMORY       BUSY\ncard0  Radeon RX 7900  17 / 24 GiB    9%\n");
    assertThat(printed(table, 39))
        .isEqualTo(
            "CARD   NAME            MEMORY\ncard0  Radeon RX 7900  17 / 24 GiB\n\nCARD   BUSY\ncard0    9%\n");
  }

  @Test
  void aLastColumnOfTextWrapsUnderItself() {
    var table = new Table("DISK", "WHY");
    table.add(List.of("md1", "it is raid5, which stages data in RAM"));

    assertThat(printed(table, 30))
        .isEqualTo("DISK  WHY\nmd1   it is raid5, which\n      stages data in RAM\n");
  }
}
