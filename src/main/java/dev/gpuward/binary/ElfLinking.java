package dev.gpuward.binary;

import dev.gpuward.base.Memo;
import dev.gpuward.base.Order;
import dev.gpuward.base.Text;
import dev.gpuward.base.Version;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Gap;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Undecided;
import dev.gpuward.system.Environment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** glibc's order: RPATH, LD_LIBRARY_PATH, RUNPATH, the cache, and then the default folders. */
final class ElfLinking implements Linking {
  private final Environment environment;
  private final HostPath home;
  private final String triplet;
  private final Memo<Fact<Map<String, List<HostPath>>>> cache;
  private final boolean isMusl;
  private final Map<HostPath, List<Dynamic.Wanted>> wanted = new HashMap<>();
  private final Map<HostPath, Set<String>> offered = new HashMap<>();

  /** {@code home} is the program's folder. */
  ElfLinking(Host host, Environment environment, HostPath home, String cpu, boolean isMusl) {
    this.environment = environment;
    this.home = home;
    this.isMusl = isMusl;
    this.triplet = cpu.replaceFirst("^x86$", "i386") + "-linux-gnu";
    this.cache = new Memo<>(() -> LoaderCache.read(host));
  }

  @Override
  public String key(String name) {
    return name;
  }

  /** musl's loader is its C library too. */
  @Override
  public boolean isBuiltIn(String name) {
    return isMusl && name.matches("lib(c|m|rt|dl|util|xnet|pthread)\\..*");
  }

  @Override
  public List<Fact<HostPath>> candidates(String name, Loaded asker) {
    if (name.contains("/")) {
      return expand(name, asker.path().parent());
    }
    Dynamic dynamic = dynamic(asker.binary());
    var folders = new ArrayList<Fact<HostPath>>();
    Optional<Loaded> heir = Optional.of(asker).filter(_ -> dynamic.runpath().isEmpty());
    for (; heir.isPresent(); heir = heir.get().parent()) {
      HostPath owner = heir.get().path().parent();
      dynamic(heir.get().binary()).rpath().ifPresent(list -> folders.addAll(expand(list, owner)));
    }
    folders.addAll(libraryPath());
    dynamic.runpath().ifPresent(list -> folders.addAll(expand(list, asker.path().parent())));
    return files(name, folders, !dynamic.shunsDefaultFolders());
  }

  @Override
  public List<Fact<HostPath>> candidates(String name) {
    return files(name, libraryPath(), true);
  }

  private List<Fact<HostPath>> libraryPath() {
    return Linking.folders(
        environment.variable("LD_LIBRARY_PATH"), list -> expand(list.replace(';', ':'), home));
  }

  private List<Fact<HostPath>> files(
      String name, List<Fact<HostPath>> folders, boolean withDefaults) {
    var files = new ArrayList<Fact<HostPath>>();
    folders.forEach(folder -> files.add(folder.map(path -> path.resolve(name))));
    files.addAll(inCache(name));
    if (withDefaults) {
      for (String folder : List.of("/lib/" + triplet, "/lib64", "/lib")) {
        files.add(Fact.known(HostPath.of(folder + "/" + name), folder));
        files.add(Fact.known(HostPath.of("/usr" + folder + "/" + name), folder));
      }
    }
    // The loader prefers these, but a library is seldom there alone, so they are tried last.
    for (String level :
        triplet.startsWith("x86_64") ? List.of("v2", "v3", "v4") : List.<String>of()) {
      folders.forEach(
          folder ->
              files.add(
                  folder.map(path -> path.resolve("glibc-hwcaps/x86-64-" + level + "/" + name))));
    }
    if (isMusl) {
      files.add(
          Fact.unknown(
              Gap.unavailable("musl's own search for " + name + " is not followed"), name));
    }
    return files;
  }

  private List<Fact<HostPath>> inCache(String name) {
    Fact<Map<String, List<HostPath>>> all = cache.get();
    if (!all.isKnown()) {
      return List.of(all.map(_ -> LoaderCache.FILE));
    }
    return all.seen().orElseThrow().getOrDefault(name, List.of()).stream()
        .map(path -> Fact.known(path, LoaderCache.FILE))
        .toList();
  }

  private List<Fact<HostPath>> expand(String list, HostPath owner) {
    String origin = owner.toString();
    var folders = new ArrayList<Fact<HostPath>>();
    for (String entry : new LinkedHashSet<>(Text.split(list, ':'))) {
      if (entry.contains("$") && entry.matches(".*\\$\\{?(LIB|PLATFORM)\\b.*")) {
        folders.add(Fact.unknown(Gap.unavailable("only the loader can expand " + entry), owner));
      } else {
        String path = entry.replace("${ORIGIN}", origin).replace("$ORIGIN", origin);
        folders.addAll(Linking.folders(List.of(path), environment));
      }
    }
    return folders;
  }

  @Override
  public Optional<String> lack(Binary asker, String name, Binary library) throws Undecided {
    if (!wanted.containsKey(asker.path())) {
      wanted.put(asker.path(), isMusl ? List.of() : dynamic(asker).wanted());
    }
    var lacking = new ArrayList<String>();
    for (Dynamic.Wanted want : wanted.getOrDefault(asker.path(), List.of())) {
      // The loader only warns of a library that has no versions at all.
      if (want.library().equals(name)
          && !offers(library).isEmpty()
          && !offers(library).contains(want.version())) {
        lacking.add(want.version());
      }
    }
    return lacking.stream().max(Order.by(Version::within));
  }

  private Set<String> offers(Binary library) throws Undecided {
    if (!offered.containsKey(library.path())) {
      offered.put(library.path(), new HashSet<>(dynamic(library).offered()));
    }
    return offered.getOrDefault(library.path(), Set.of());
  }

  private static Dynamic dynamic(Binary binary) {
    return ((Elf) binary).dynamic();
  }
}
