package dev.gpuward.cli.frame;

import dev.gpuward.base.Failure;
import dev.gpuward.base.Spelling;
import dev.gpuward.base.Text;
import java.util.List;

/**
 * A command that hands the rest of the line to one of its actions, each with options of its own.
 */
public abstract class Group implements Command {
  private final String name;
  private final List<Verb> actions;

  protected Group(String name, Verb... actions) {
    this.name = name;
    this.actions = List.of(actions);
  }

  @Override
  public void describe(Syntax syntax) {
    syntax.handsOverTo(actions);
  }

  @Override
  public int run(Arguments arguments, Console console) {
    List<String> words = arguments.parameters();
    Verb action = choose(name, actions, words);
    return action.run(
        action.parse("gpuward " + name, words.subList(1, words.size()), console), console);
  }

  /** The action that the first word names. */
  static Verb choose(String name, List<Verb> actions, List<String> words) {
    String typed = words.isEmpty() ? "" : words.getFirst();
    List<String> names = actions.stream().map(Verb::name).toList();
    if (!names.contains(typed)) {
      throw new Failure(
          name + " needs an action: " + Text.or(names) + "." + Spelling.suggest(typed, names));
    }
    return actions.get(names.indexOf(typed));
  }
}
