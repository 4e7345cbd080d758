package dev.gpuward.binary;

import dev.gpuward.base.Version;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Search;
import dev.gpuward.host.Undecided;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Facts within shared libraries, read without loading them. */
public final class Libraries {
  private static final Search GLIBC = new Search("glibc-symbols", "GLIBC_2\\.[0-9]+");
  private static final Search GLIBCXX = new Search("glibcxx-symbols", "GLIBCXX_3\\.4\\.[0-9]+");
  private static final Search GLIBC_RELEASE =
      new Search("glibc-release", "release version 2\\.[0-9]+");
  private static final int ELF_MAGIC = 0x464c457f;
  private static final int ELF_HEADER = 64;
  private static final int PROGRAM_HEADER = 56;
  private static final int PT_GNU_STACK = 0x6474e551;
  private static final int PF_X = 1;

  private final Host host;

  public Libraries(Host host) {
    this.host = host;
  }

  /** The machine's glibc. musl does not say, so there it is unknown. */
  public Fact<Version> glibc() {
    return Listing.of(Loader.DEFAULT_FOLDERS, "libc.so.6")
        .plus(Listing.of(List.of(HostPath.of("/lib/x86_64-linux-gnu"), HostPath.of("/lib64")), ""))
        .collect(folder -> host.existing(folder.resolve("libc.so.6")))
        .findAny()
        .flatMap(libc -> highest(libc, GLIBC_RELEASE))
        .expected("no glibc with a version was found");
  }

  public Fact<Version> highestGlibc(HostPath library) {
    return highest(library, GLIBC);
  }

  public Fact<Version> highestGlibcxx(HostPath library) {
    return highest(library, GLIBCXX);
  }

  /** Whether a 64-bit ELF file asks for an executable stack. */
  public Fact<Boolean> wantsExecutableStack(HostPath library) {
    return host.range(library, 0, ELF_HEADER)
        .parse(
            header ->
                Optional.of(header)
                    .filter(
                        _ ->
                            header.limit() == ELF_HEADER
                                && header.getInt(0) == ELF_MAGIC
                                && header.get(4) == 2
                                && header.getLong(32) >= 0))
        .flatMap(
            header ->
                host.range(
                    library,
                    header.getLong(32),
                    Short.toUnsignedInt(header.getShort(56)) * PROGRAM_HEADER))
        .map(
            table ->
                IntStream.range(0, table.limit() / PROGRAM_HEADER)
                    .map(row -> row * PROGRAM_HEADER)
                    .anyMatch(
                        at ->
                            table.getInt(at) == PT_GNU_STACK
                                && (table.getInt(at + 4) & PF_X) != 0));
  }

  /** Whether one is a link to the other, or a copy of it. */
  public boolean areSame(HostPath one, HostPath other) throws Undecided {
    return host.realPath(one).need().equals(host.realPath(other).need())
        || host.digest(one).need().equals(host.digest(other).need());
  }

  private Fact<Version> highest(HostPath library, Search search) {
    return Fact.derive(
        library,
        () ->
            Fact.of(
                host.search(library, search).need().stream()
                    .flatMap(
                        match -> Version.parse(match.text().replaceFirst("^\\D*", "")).stream())
                    .max(Comparator.naturalOrder()),
                library));
  }
}
