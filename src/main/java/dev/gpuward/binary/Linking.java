package dev.gpuward.binary;

import dev.gpuward.host.Fact;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Undecided;
import dev.gpuward.system.Environment;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** One system's rules for finding a library, and for telling whether it will do. */
interface Linking {
  /** Equal for two names of one library. */
  String key(String name);

  /** Whether the system supplies it without a file of that name. */
  boolean isBuiltIn(String name);

  /** The places for that name, in order. An unknown one is a place that cannot be told. */
  List<Fact<HostPath>> candidates(String name, Loaded asker);

  /** Likewise, for an asker that names no folders of its own. */
  List<Fact<HostPath>> candidates(String name);

  /** What the asker wants of that library and does not get, such as "GLIBC_2.38". */
  Optional<String> lack(Binary asker, String name, Binary library) throws Undecided;

  /** The folders of a search path. The loader takes a relative one from the current folder. */
  static List<Fact<HostPath>> folders(List<String> entries, Environment environment) {
    var folders = new ArrayList<Fact<HostPath>>();
    for (String entry : entries) {
      folders.add(
          Fact.of(HostPath.parse(entry), entry)
              .orIfAbsent(() -> environment.path("PWD").map(current -> current.resolve(entry))));
    }
    return folders;
  }

  /** Likewise, for a variable. */
  static List<Fact<HostPath>> folders(
      Fact<String> variable, Function<String, List<Fact<HostPath>>> parse) {
    return variable.isKnown()
        ? variable.ifKnown().filter(text -> !text.isEmpty()).map(parse).orElse(List.of())
        : List.of(variable.map(HostPath::of));
  }
}
