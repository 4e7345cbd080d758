package dev.gpuward.survey;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.toSet;

import dev.gpuward.base.Bytes;
import dev.gpuward.binary.Loader;
import dev.gpuward.binary.LoaderCache;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Transcript;
import java.util.HexFormat;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Redacts ranges of bytes. The loader's cache names every library, and a library where it was
 * built.
 */
final class BinaryRedaction {
  private static final Pattern TEXT = Pattern.compile("[ -~\\x80-\\xff]{4,}");

  private final Pseudonyms names;
  private final Set<String> askedAbout;

  BinaryRedaction(Transcript transcript, Pseudonyms names) {
    this.names = names;
    this.askedAbout =
        transcript.exchanges().stream()
            .map(exchange -> exchange.question().subject())
            .collect(toSet());
  }

  String range(HostPath file, String hex) {
    byte[] bytes = HexFormat.of().parseHex(hex);
    return HexFormat.of().formatHex(file.equals(LoaderCache.FILE) ? cache(bytes) : library(bytes));
  }

  private byte[] cache(byte[] bytes) {
    return LoaderCache.excerpt(
        bytes, path -> keeps(path) ? Optional.of(names.path(path)) : Optional.empty());
  }

  /**
   * Whether a library in the loader's cache matters. The others would show all that is installed.
   */
  boolean keeps(HostPath library) {
    return askedAbout.contains(library.toString()) || Loader.isGpuLibrary(library);
  }

  /**
   * A path that the loader follows is also read by itself, and only there may its length change.
   */
  private byte[] library(byte[] bytes) {
    String content = new String(bytes, ISO_8859_1);
    if (content.contains("/") && TEXT.matcher(content).matches()) {
      return Bytes.of(names.text(Bytes.toText(bytes)));
    }
    return TEXT.matcher(content)
        .replaceAll(
            text ->
                Matcher.quoteReplacement(
                    text.group().contains("/") ? masked(text.group()) : text.group()))
        .getBytes(ISO_8859_1);
  }

  private String masked(String latin1) {
    return new String(
        Bytes.of(names.masked(Bytes.toText(latin1.getBytes(ISO_8859_1)))), ISO_8859_1);
  }
}
