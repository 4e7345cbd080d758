package dev.gpuward.knowledge;

import static java.util.stream.Collectors.joining;

import dev.gpuward.base.Version;
import dev.gpuward.host.Undecided;
import dev.gpuward.system.Kernel;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The first release that does something.
 *
 * @param firsts one release or, for a kernel, several of which one must be met
 * @param earlier what is wrong with an earlier release, as in "cannot start the GPU"
 */
public record Floor(List<First> firsts, String earlier) {
  /** The head of the table floors says what each is for. */
  public enum Name {
    KERNEL_DRIVER,
    KERNEL_MEMORY,
    KERNEL_FIXES,
    NVIDIA_DRIVER,
    MSVC_RUNTIME,
    GLIBC_REFUSES_EXEC_STACK,
    UBUNTU_ON_WSL,
    ROCM_WITH_ROCDXG,
    ROCM_DETECTS_WSL,
    ROCM_NEEDS_NO_HEADERS,
    ROCM_TOLERATES_IGPU,
    ROCM_WITH_HIPFILE,
    HIP_WITH_AIS_CALLS,
    DKMS_REPORTS_AIS,
    DRIVER_TRACKS_BAD_PAGES,
    UBUNTU_KERNEL_WITH_P2PDMA;

    /** The floor of a name that has one row, whatever the GPU. */
    public Floor floor() {
      return Knowledge.current().floors().named(this);
    }

    /** The floor for one target, if the table has one. */
    public Optional<Floor> floorFor(Gfx gfx) {
      return Knowledge.current().floors().forTarget(this, gfx);
    }
  }

  /**
   * A release as the table writes it, such as "7.2" or "6.14.0-1018-oem".
   *
   * @param build Ubuntu's build number, which only counts within that very version
   * @param flavour the ending that a kernel's release must have, or nothing
   */
  public record First(String text, Version version, Optional<Integer> build, String flavour) {
    private static final Pattern FORM =
        Pattern.compile("(\\d{1,9}(?:\\.\\d{1,9}){0,3})(?:-(\\d{1,9}))?(-[a-z]+)?");

    /** Ubuntu's builds of mainline kernels have numbers such as 061700, and no backported fixes. */
    private static final int FIRST_MAINLINE_BUILD = 10_000;

    static Optional<First> parse(String text) {
      Matcher parts = FORM.matcher(text);
      if (!parts.matches()) {
        return Optional.empty();
      }
      return Version.parse(parts.group(1))
          .map(
              version ->
                  new First(
                      text,
                      version,
                      Optional.ofNullable(parts.group(2)).map(Integer::valueOf),
                      Objects.requireNonNullElse(parts.group(3), "")));
    }

    boolean isMetBy(Kernel kernel) throws Undecided {
      int order = kernel.version().require().compareTo(version);
      if (!kernel.release().require().endsWith(flavour)) {
        return false;
      }
      return build.isEmpty()
          ? order >= 0
          : order == 0
              && kernel.build().is(own -> own >= build.get() && own < FIRST_MAINLINE_BUILD);
    }
  }

  public Version version() {
    return firsts.getFirst().version();
  }

  public boolean isMetBy(Version release) {
    return release.compareTo(version()) >= 0;
  }

  public boolean isMetBy(Kernel kernel) throws Undecided {
    for (First first : firsts) {
      if (first.isMetBy(kernel)) {
        return true;
      }
    }
    return false;
  }

  /** For example "6.18.4 or later (on Ubuntu, 6.17.0-19)". */
  public String orLater() {
    return this
        + " or later"
        + firsts.stream()
            .filter(first -> first.build().isPresent() && first.flavour().isEmpty())
            .map(first -> " (on Ubuntu, " + first.text() + ")")
            .collect(joining());
  }

  @Override
  public String toString() {
    return firsts.getFirst().text();
  }
}
