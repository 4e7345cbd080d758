package dev.gpuward.knowledge;

import dev.gpuward.base.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The table error-messages: what the errors that programs print mean. */
public final class ErrorMessages {
  /**
   * A well-known message that was found in a text.
   *
   * @param causes the ids of the checks that usually explain it
   */
  public record Message(String text, String meaning, List<String> causes) {}

  private record Known(Pattern pattern, String meaning, List<String> causes) {}

  private final List<Known> known = new ArrayList<>();

  ErrorMessages(DataTable table) {
    for (DataTable.Row row : table.rows("pattern", "meaning", "causes")) {
      known.add(
          new Known(
              row.pattern("pattern", Pattern.CASE_INSENSITIVE),
              row.text("meaning"),
              row.list("causes")));
    }
  }

  /** The messages in a symptom or a pasted log, in any case and however its lines were wrapped. */
  public static List<Message> in(String symptom) {
    return symptom.isBlank()
        ? List.of()
        : Knowledge.current().errorMessages().find(String.join(" ", Text.words(symptom)));
  }

  List<Message> find(String text) {
    var found = new ArrayList<Message>();
    for (Known message : known) {
      Matcher match = message.pattern().matcher(text);
      if (match.find()) {
        found.add(new Message(match.group(), message.meaning(), message.causes()));
      }
    }
    return found;
  }

  /** Every check that some row names. */
  public List<String> causes() {
    return known.stream().flatMap(message -> message.causes().stream()).distinct().toList();
  }
}
