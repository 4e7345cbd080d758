package dev.gpuward.knowledge;

import dev.gpuward.base.Failure;
import dev.gpuward.base.Numbers;
import dev.gpuward.base.Text;
import java.time.LocalDate;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Stream;

/**
 * One table as it is stored: a line "format 1", a line with its date, the names of its columns, and
 * then a row on each line. A tab, or two or more spaces, separate the cells, and "-" is an empty
 * one. Each mistake is a {@link Failure} that names the file and the line.
 */
final class DataTable {
  static final int FORMAT = 1;
  private static final String SOURCE = "source";
  private static final String EMPTY = "-";

  private final String file;
  private final List<String> lines;
  private final LocalDate date;
  private final int dateLine;

  /** Only the format and the date are read here, because most runs need few tables' rows. */
  DataTable(String file, String text) {
    this.file = file;
    lines = (text.startsWith("\ufeff") ? text.substring(1) : text).lines().toList();
    int formatLine = nextLine(0);
    long format =
        Numbers.natural(valueOf("format", formatLine))
            .orElseThrow(() -> invalid(formatLine, "the table must start with \"format 1\""));
    if (format != FORMAT) {
      throw Failure.ofFormat(file, format, FORMAT);
    }
    dateLine = nextLine(formatLine);
    try {
      date = LocalDate.parse(valueOf("date", dateLine));
    } catch (DateTimeParseException _) {
      throw invalid(dateLine, "the date must follow the format, as in \"date 2026-12-31\"");
    }
  }

  LocalDate date() {
    return date;
  }

  /** The table must have exactly these columns and "source", in any order. */
  List<Row> rows(String... columns) {
    int headLine = nextLine(dateLine);
    List<String> heads = cells(headLine);
    var wanted = new ArrayList<>(List.of(columns));
    wanted.add(SOURCE);
    if (heads.size() != wanted.size() || !heads.containsAll(wanted)) {
      throw invalid(headLine, "the columns must be " + Text.and(wanted));
    }
    var rows = new ArrayList<Row>();
    for (int line = nextLine(headLine); line <= lines.size(); line = nextLine(line)) {
      List<String> cells = cells(line);
      if (cells.size() != heads.size()) {
        throw invalid(
            line,
            "the row has "
                + Text.count(cells.size(), "cell")
                + ", and needs "
                + heads.size()
                + ". Put two spaces or a tab between cells, and - in an empty one");
      }
      var row = new Row(line, heads, cells);
      var _ = row.text(SOURCE);
      rows.add(row);
    }
    if (rows.isEmpty()) {
      throw invalid(headLine, "the table has no rows");
    }
    return rows;
  }

  /** The error for a table that lacks a row which gpuward needs. */
  Failure lacks(String row) {
    return invalid(nextLine(dateLine), "the table has no row for " + row);
  }

  /** The number of the next line that is neither blank nor a comment. Lines count from 1. */
  private int nextLine(int after) {
    int line = after + 1;
    while (line <= lines.size() && (text(line).isEmpty() || text(line).startsWith("#"))) {
      line++;
    }
    return line;
  }

  private String text(int line) {
    return line > lines.size() ? "" : lines.get(line - 1).replace('\u00a0', ' ').strip();
  }

  private String valueOf(String key, int line) {
    List<String> words = Text.words(text(line));
    return words.size() == 2 && words.getFirst().equals(key) ? words.getLast() : "";
  }

  private List<String> cells(int line) {
    var cells = new ArrayList<String>();
    String rest = text(line).replace("\t", "  ");
    for (int gap = rest.indexOf("  "); gap >= 0; gap = rest.indexOf("  ")) {
      cells.add(rest.substring(0, gap));
      rest = rest.substring(gap).stripLeading();
    }
    cells.add(rest);
    return cells;
  }

  private Failure invalid(int line, String complaint) {
    return new Failure(
        file + " line " + Math.clamp(line, 1, Math.max(1, lines.size())) + ": " + complaint);
  }

  /** One row, whose cells are found by the name of their column. */
  final class Row {
    private final int line;
    private final List<String> heads;
    private final List<String> cells;

    private Row(int line, List<String> heads, List<String> cells) {
      this.line = line;
      this.heads = heads;
      this.cells = cells;
    }

    Optional<String> optional(String column) {
      String cell = cells.get(heads.indexOf(column));
      return cell.equals(EMPTY) ? Optional.empty() : Optional.of(cell);
    }

    String text(String column) {
      return optional(column).orElseThrow(() -> invalid("the " + column + " is missing"));
    }

    /** {@code expected} says in an error what the parser would have accepted. */
    <T> T parse(String column, Function<String, Optional<T>> parser, String expected) {
      return parsed(column, text(column), parser, expected);
    }

    /** The items between the cell's commas. An empty cell has none. */
    List<String> list(String column) {
      return list(column, Optional::of, "");
    }

    <T> List<T> list(String column, Function<String, Optional<T>> parser, String expected) {
      var items = new ArrayList<T>();
      if (optional(column).isPresent()) {
        for (String item : Text.split(text(column), ',')) {
          items.add(parsed(column, item.strip(), parser, expected));
        }
      }
      return List.copyOf(items);
    }

    /** The constant that the cell names, in the spelling of {@link DataTable#word}. */
    <E extends Enum<E>> E choice(String column, E[] choices) {
      return chosen(column, text(column), choices);
    }

    <E extends Enum<E>> Set<E> choices(String column, E[] choices) {
      var chosen = new HashSet<E>();
      list(column).forEach(item -> chosen.add(chosen(column, item, choices)));
      return Set.copyOf(chosen);
    }

    Pattern pattern(String column, int flags) {
      try {
        return Pattern.compile(text(column), flags);
      } catch (PatternSyntaxException e) {
        throw invalid("the " + column + " is not a regular expression: " + e.getDescription());
      }
    }

    Failure invalid(String complaint) {
      return DataTable.this.invalid(line, complaint);
    }

    private <T> T parsed(
        String column, String item, Function<String, Optional<T>> parser, String expected) {
      return parser
          .apply(item)
          .orElseThrow(() -> invalid(item + " in the column " + column + " is not " + expected));
    }

    private <E extends Enum<E>> E chosen(String column, String item, E[] choices) {
      String name = item.toUpperCase(Locale.ROOT).replace('-', '_');
      for (E choice : choices) {
        if (choice.name().equals(name)) {
          return choice;
        }
      }
      throw invalid(
          item
              + " in the column "
              + column
              + " is not one of "
              + Text.and(Stream.of(choices).map(DataTable::word).toList()));
    }
  }

  /** How a table spells a constant: KERNEL_DRIVER is kernel-driver. */
  static String word(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
