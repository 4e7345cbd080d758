package dev.gpuward.host;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.gpuward.base.Bytes;
import dev.gpuward.base.Numbers;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;

/**
 * A narrow question about a file: which parts of it match. Only the matches reach a capture.
 *
 * @param name what captures file the answer under; a search that comes to match more needs a new
 *     one
 * @param regex must mean the same to Java and to {@code grep -oE}, and match within one line
 * @param paragraphs if not empty, only paragraphs whose first line starts with a match are
 *     searched, and only their lines are counted
 */
public record Search(String name, String regex, String paragraphs) {
  public Search(String name, String regex) {
    this(name, regex, "");
  }

  /** A line is searched in pieces of this size, since a binary file may be all one line. */
  private static final int PIECE = 64 * 1024;

  private static final int OVERLAP = 256;
  private static final int MAX_MATCHES = 100_000;
  private static final String BYTE_ORDER_MARK = "\u00ef\u00bb\u00bf";

  /** The part that matched, and the number of its line. */
  public record Match(int line, String text) {
    public static Optional<Match> decode(String value) {
      int colon = value.indexOf(':');
      return Numbers.natural(value.substring(0, Math.max(0, colon)))
          .map(line -> new Match(line, value.substring(colon + 1).strip()));
    }
  }

  /** The matches as {@code grep -noE} prints them: "LINE:TEXT". */
  public List<String> scan(InputStream in) throws IOException {
    Matcher matcher = Pattern.compile(regex, Pattern.DOTALL).matcher("");
    Matcher heading = Pattern.compile(paragraphs).matcher("");
    boolean startsParagraph = true;
    boolean wanted = true;
    var matches = new ArrayList<String>();
    int line = 1;
    String rest = "";
    byte[] piece = new byte[PIECE];
    for (boolean more = true; more; ) {
      int length = in.readNBytes(piece, 0, PIECE);
      more = length == PIECE;
      String text = rest + new String(piece, 0, length, ISO_8859_1);
      int start = line == 1 && text.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK.length() : 0;
      matcher.reset(text);
      heading.reset(text);
      for (int end; (end = text.indexOf('\n', start)) >= 0; start = end + 1) {
        wanted = startsParagraph ? heading.region(start, end).lookingAt() : wanted;
        if (wanted) {
          collect(matcher.region(start, end), end, line++, matches);
        } else if (start < end) {
          end = Math.max(end, text.indexOf("\n\n", end));
        }
        startsParagraph = start == end;
      }
      if (!more || text.length() - start > PIECE) {
        int settled = more ? text.length() - OVERLAP : text.length();
        start =
            wanted
                ? collect(matcher.region(start, text.length()), settled, line, matches)
                : settled;
      }
      rest = text.substring(start);
    }
    return matches;
  }

  /** Adds the matches that start before the limit, and returns where searching should go on. */
  private static int collect(Matcher matcher, int limit, int line, List<String> matches)
      throws IOException {
    int next = limit;
    while (matcher.find() && matcher.start() < limit) {
      if (matches.size() == MAX_MATCHES) {
        throw new IOException("more than " + MAX_MATCHES + " matches");
      }
      matches.add(line + ":" + Bytes.toText(matcher.group().getBytes(ISO_8859_1)));
      next = Math.max(limit, matcher.end());
    }
    return next;
  }

  /** The limit keeps a small file that unpacks without end from taking all the time or memory. */
  public List<String> scanGzip(InputStream packed) throws IOException {
    try (var in = new GZIPInputStream(packed)) {
      byte[] content = in.readNBytes(Host.MAX_TEXT + 1);
      if (content.length > Host.MAX_TEXT) {
        throw new IOException("it unpacks to more than " + Host.MAX_TEXT + " bytes");
      }
      return scan(content);
    }
  }

  public List<String> scan(byte[] content) throws IOException {
    return scan(new ByteArrayInputStream(content));
  }
}
