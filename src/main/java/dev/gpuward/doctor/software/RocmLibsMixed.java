package dev.gpuward.doctor.software;

import static java.util.stream.Collectors.joining;

import dev.gpuward.base.Version;
import dev.gpuward.doctor.Entry;
import dev.gpuward.doctor.Fault;
import dev.gpuward.doctor.Rule;
import dev.gpuward.doctor.remedy.Admin;
import dev.gpuward.doctor.remedy.Settings;
import dev.gpuward.host.Fact;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Undecided;
import dev.gpuward.machine.Machine;
import dev.gpuward.software.Rocm;
import dev.gpuward.software.Software;
import java.util.List;

/**
 * ROCm's libraries work only with their own release, and some keep one file name across releases.
 */
final class RocmLibsMixed extends Rule {

  RocmLibsMixed() {
    super(
        new Entry(
                "rocm-libs-mixed", Entry.Area.SOFTWARE, "Libraries of two ROCm releases are mixed")
            .alsoCalled("fix-18-comgr-conflict")
            .notOnWindows()
            .holdsWhen(
                "The loader takes libamdhip64, libhsa-runtime64 or libamd_comgr from another release than the system's ROCm.")
            .mendedBy("Take the other release out of LD_LIBRARY_PATH and /etc/ld.so.conf.d."));
  }

  @Override
  public List<Fault> judge(Machine machine) throws Undecided {
    Software software = machine.software();
    if (!software.rocm().exists()) {
      return CLEAR;
    }
    Rocm rocm = software.rocm().need();
    Fact<HostPath> stranger =
        Listing.of(Rocm.CORE_LIBRARIES, rocm.lib())
            .collect(library -> software.loadedInPlaceOf(rocm, library))
            .find(file -> software.installationOf(file).is(other -> differ(rocm, other)));
    if (!stranger.exists()) {
      return CLEAR;
    }
    HostPath folder = stranger.need().parent();
    Fault fault =
        Fault.error("Libraries of two ROCm releases are mixed")
            .because("The system's ROCm is " + rocm.version().need(), rocm.version())
            .because(
                "The loader takes "
                    + stranger.need().name()
                    + " from "
                    + software.installationOf(stranger.need()).need().name(),
                stranger.need());
    List<HostPath> path = machine.loader().libraryPath().seen();
    if (!path.contains(folder)) {
      return fault
          .remedy(
              "Remove that release, or put this one ahead of it:",
              new Admin(machine).addLibraryFolder(rocm.lib(), "00-rocm"))
          .found();
    }
    String rest =
        path.stream()
            .filter(entry -> !entry.equals(folder))
            .map(HostPath::toString)
            .collect(joining(":"));
    return fault
        .remedy(
            "Take "
                + folder
                + " out of "
                + new Settings(machine).origin(machine.session(), "LD_LIBRARY_PATH")
                + ". For this shell:",
            rest.isEmpty()
                ? machine.profiles().unsetLine("LD_LIBRARY_PATH")
                : machine.profiles().exportLine("LD_LIBRARY_PATH", rest))
        .found();
  }

  /** A distribution's release is known to two numbers only. */
  private static boolean differ(Rocm one, Rocm other) throws Undecided {
    Version first = one.version().need();
    Version second = other.version().need();
    return (one.isFromDistribution() || other.isFromDistribution())
        ? !first.isIn(second.major(), second.minor())
        : first.compareTo(second) != 0;
  }
}
