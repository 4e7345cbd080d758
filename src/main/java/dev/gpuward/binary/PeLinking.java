package dev.gpuward.binary;

import dev.gpuward.base.Text;
import dev.gpuward.host.Fact;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Undecided;
import dev.gpuward.system.Environment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Windows' order: the program's folder, the system's folders, the current one, and then PATH. */
final class PeLinking implements Linking {
  private final List<Fact<HostPath>> folders = new ArrayList<>();
  private final Map<HostPath, Set<String>> exports = new HashMap<>();

  PeLinking(Environment environment, HostPath home, String cpu) {
    HostPath windows = environment.path("SystemRoot").ifKnown().orElse(HostPath.of("/C/Windows"));
    String system = cpu.equals("x86") ? "SysWOW64" : "System32";
    for (HostPath folder : List.of(home, windows.resolve(system), windows)) {
      folders.add(Fact.known(folder, folder));
    }
    folders.addAll(
        Linking.folders(
            environment.variable("PATH"),
            list -> Linking.folders(Text.split(".;" + list, ';'), environment)));
  }

  @Override
  public String key(String name) {
    return name.toLowerCase(Locale.ROOT);
  }

  /** API sets, and the side-by-side libraries that a program's manifest finds. */
  @Override
  public boolean isBuiltIn(String name) {
    return key(name).matches("(api|ext)-ms-.*|(comctl32|gdiplus|msvc[rp][89]0)\\.dll");
  }

  @Override
  public List<Fact<HostPath>> candidates(String name, Loaded asker) {
    return candidates(name);
  }

  /** Windows ignores case, but a copy of its files may not. */
  @Override
  public List<Fact<HostPath>> candidates(String name) {
    return folders.stream()
        .flatMap(
            folder ->
                Stream.of(name, key(name))
                    .distinct()
                    .map(spelling -> folder.map(path -> path.resolve(spelling))))
        .toList();
  }

  @Override
  public Optional<String> lack(Binary asker, String name, Binary library) throws Undecided {
    if (!exports.containsKey(library.path())) {
      exports.put(library.path(), new HashSet<>(((Pe) library).exports()));
    }
    Set<String> offered = exports.getOrDefault(library.path(), Set.of());
    return ((Pe) asker)
        .imports(name).stream()
            .filter(function -> !offered.contains(function))
            .findFirst()
            .map(function -> "the function " + function);
  }
}
