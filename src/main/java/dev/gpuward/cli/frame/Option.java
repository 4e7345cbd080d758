package dev.gpuward.cli.frame;

import dev.gpuward.base.Text;
import java.util.List;

/** An option of a command. Each is a constant, so that a misspelt one does not compile. */
public sealed interface Option permits Flag, ValueOption, ListOption {
  /** Its names, such as "-o --output". The last is the long one. */
  String spelling();

  /**
   * What stands for its value in the help, such as FILE. It also decides how the value is
   * completed.
   */
  String label();

  Usage.Takes takes();

  default List<String> names() {
    return Text.words(spelling());
  }

  default String name() {
    return names().getLast();
  }

  /** Its key in the config: min_turn for --min-turn. */
  default String key() {
    return name().substring(2).replace('-', '_');
  }
}
