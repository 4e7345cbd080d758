package dev.gpuward.cli.frame;

import dev.gpuward.base.Failure;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Set;

/**
 * A command with subcommands, which accepts the options of any of them anywhere on the line, since
 * scripts rely on that. An option that the chosen subcommand does not have gets a warning.
 */
public abstract class LenientGroup implements Command {
  private final String name;
  private final String arity;
  private final List<Verb> actions;

  /** {@code arity} counts the subcommand's name and its parameters, such as "1..*". */
  protected LenientGroup(String name, String arity, Verb... actions) {
    this.name = name;
    this.arity = arity;
    this.actions = List.of(actions);
  }

  /**
   * Whether it is safe to go on without an option, or an argument, that this subcommand does not
   * have.
   */
  protected boolean mayIgnore(String action, String word) {
    return true;
  }

  @Override
  public void describe(Syntax syntax) {
    syntax.subcommands(actions).parameters("ACTION", arity, "");
    var declared = new HashSet<>(Set.of(Syntax.DEBUG.name(), Syntax.HELP.name()));
    for (Verb action : actions) {
      Usage usage = action.usage("gpuward " + name);
      syntax.example(usage.examples().getFirst().command(), usage.examples().getFirst().purpose());
      usage.exits().forEach(syntax::exit);
      for (Usage.OptionHelp option : usage.options()) {
        if (declared.add(option.option().name())) {
          syntax.option(option.option(), option.help());
        }
      }
    }
  }

  @Override
  public int run(Arguments arguments, Console console) {
    List<String> words = arguments.parameters();
    Verb action = Group.choose(name, actions, words);
    Usage usage = action.usage("gpuward " + name);
    String typed = name + " " + action.name();
    var options = new LinkedHashMap<>(arguments.options());
    for (String option : arguments.options().keySet()) {
      if (usage.option(option).isEmpty()) {
        if (!mayIgnore(action.name(), option)) {
          throw new Failure(option + " is not an option of " + typed);
        }
        console.tell(option + " has no effect on " + typed);
        options.remove(option);
      }
    }
    List<String> parameters = words.subList(1, words.size());
    if (usage.parameters().isEmpty()) {
      for (String word : parameters) {
        if (!mayIgnore(action.name(), word)) {
          throw new Failure("the argument " + word + " was not expected");
        }
        console.tell("the argument " + word + " has no effect on " + typed);
      }
    } else if (!usage.parameters().get().allows(parameters.size())) {
      Usage.Parameters wanted = usage.parameters().get();
      String complaint =
          parameters.isEmpty()
              ? wanted.label() + " is missing"
              : typed + " takes " + wanted.synopsis();
      throw new Failure(complaint + ", as in `" + usage.examples().getFirst().command() + "`");
    }
    return action.command().get().run(new Arguments(options, parameters), console);
  }
}
