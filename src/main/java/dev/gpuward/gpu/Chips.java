package dev.gpuward.gpu;

import dev.gpuward.base.Numbers;
import dev.gpuward.base.Text;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Gap;
import dev.gpuward.knowledge.Gfx;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** What AMD's chips are, by PCI device id and by graphics core. New hardware is added here. */
public final class Chips {
  public static final int MI300A = 0x74a0;

  public record Chip(Gfx gfx, String name) {}

  /** Ids, target and name. The first row that fits counts. A chip goes into several products. */
  private static final String BY_DEVICE_ID =
      """
      6780-679f gfx600 Radeon (Tahiti)
      6800-6819 gfx601 Radeon (Pitcairn)
      6820-683f gfx601 Radeon (Cape Verde)
      6600-6631 gfx602 Radeon (Oland)
      6660-666f gfx602 Radeon (Hainan)
      1304-131d gfx700 Radeon Graphics (Kaveri)
      67a0-67be gfx701 Radeon (Hawaii)
      9830-983f,9850-985f gfx703 Radeon Graphics (Kabini)
      6640-665f gfx704 Radeon (Bonaire)
      9870-9877 gfx801 Radeon Graphics (Carrizo)
      6900-6907 gfx802 Radeon (Iceland)
      6920-6939 gfx802 Radeon (Tonga)
      7300-730f gfx803 Radeon (Fiji)
      67c0-67ff,6980-699f,6fdf gfx803 Radeon (Polaris)
      694c-694f gfx803 Radeon RX Vega M
      98e4 gfx810 Radeon Graphics (Stoney)
      6860-687f gfx900 Radeon (Vega 10)
      15d8,15dd gfx902 Radeon Graphics (Raven)
      69a0-69af gfx904 Radeon (Vega 12)
      66a0-66af gfx906 Radeon (Vega 20)
      7388-7390 gfx908 Instinct MI100
      740f gfx90a Instinct MI210
      7408-7410 gfx90a Instinct MI200 series
      15e7,1636,1638,164c gfx90c Radeon Graphics (Renoir)
      74a0 gfx942 Instinct MI300A
      74a1,74b5 gfx942 Instinct MI300X
      74a5,74b9 gfx942 Instinct MI325X
      74a2-74bd gfx942 Instinct MI300 series
      75a0-75b3 gfx950 Instinct MI350 series
      7310-731f gfx1010 Radeon (Navi 10)
      7360-7362 gfx1011 Radeon (Navi 12)
      7340-734f gfx1012 Radeon (Navi 14)
      13fe,143f gfx1013 Radeon Graphics (Cyan Skillfish)
      73a0-73bf gfx1030 Radeon (Navi 21)
      73c0-73df gfx1031 Radeon (Navi 22)
      73e0-73ff gfx1032 Radeon (Navi 23)
      1435,163f gfx1033 Radeon Graphics (Van Gogh)
      7420-743f gfx1034 Radeon (Navi 24)
      164d,1681 gfx1035 Radeon Graphics (Rembrandt)
      13c0,1506,164e gfx1036 Radeon Graphics
      7448-745e gfx1100 Radeon (Navi 31)
      7460-747e gfx1101 Radeon (Navi 32)
      7480-7499 gfx1102 Radeon (Navi 33)
      15bf,15c8,1900,1901 gfx1103 Radeon Graphics (Phoenix)
      150e gfx1150 Radeon Graphics (Strix Point)
      1586 gfx1151 Radeon Graphics (Strix Halo)
      1114 gfx1152 Radeon Graphics (Krackan)
      7590 gfx1200 Radeon (Navi 44)
      7550,7551 gfx1201 Radeon (Navi 48)
      """;

  /** The graphics core's version in IP discovery looks like a target, and is not one. */
  private static final String BY_GRAPHICS_CORE =
      """
      9.0.1=900 9.1.0=902 9.2.2=902 9.2.1=904 9.3.0=90c 9.4.0=906 9.4.1=908 9.4.2=90a
      9.4.3=942 9.4.4=942 9.5.0=950
      10.1.10=1010 10.1.2=1011 10.1.1=1012 10.1.3=1013 10.1.4=1013
      10.3.0=1030 10.3.2=1031 10.3.4=1032 10.3.1=1033 10.3.5=1034 10.3.3=1035 10.3.6=1036 10.3.7=1036
      11.0.0=1100 11.0.3=1101 11.0.2=1102 11.0.1=1103 11.0.4=1103
      11.5.0=1150 11.5.1=1151 11.5.2=1152 11.5.3=1153 12.0.0=1200 12.0.1=1201
      """;

  private static final Map<Integer, Optional<Chip>> FOUND = new ConcurrentHashMap<>();

  private Chips() {}

  public static Fact<Chip> of(Fact<Integer> deviceId) {
    return deviceId.flatMap(
        id ->
            FOUND
                .computeIfAbsent(id, Chips::lookUp)
                .map(chip -> Fact.known(chip, "PCI id 1002:" + Numbers.toHex(id, 4)))
                .orElseGet(
                    () ->
                        Fact.unknown(
                            Gap.unavailable(
                                "gpuward does not know the device 1002:" + Numbers.toHex(id, 4)),
                            deviceId.source())));
  }

  private static Optional<Chip> lookUp(int id) {
    for (String row : Text.split(BY_DEVICE_ID.strip(), '\n')) {
      String[] cells = row.split(" ", 3);
      for (String ids : Text.split(cells[0], ',')) {
        if (Integer.parseInt(ids.substring(0, 4), 16) <= id
            && id <= Integer.parseInt(ids.substring(ids.length() - 4), 16)) {
          return Optional.of(new Chip(Gfx.of(cells[1]), cells[2]));
        }
      }
    }
    return Optional.empty();
  }

  public static Optional<Gfx> ofGraphicsCore(String version) {
    return Text.words(BY_GRAPHICS_CORE).stream()
        .filter(pair -> pair.startsWith(version + "="))
        .findAny()
        .map(pair -> Gfx.of("gfx" + pair.substring(version.length() + 1)));
  }
}
