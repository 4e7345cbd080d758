package dev.gpuward.lease.claim;

import dev.gpuward.host.Glob;
import dev.gpuward.host.HostPath;
import dev.gpuward.system.ProcessStat;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Which processes are meant. Every part that is given must hold.
 *
 * @param executable a glob for the program's path or, without a slash, its name
 * @param command found anywhere in its command line
 * @param ancestor the name of a process that it descends from
 * @param ancestorCommand found in that process's command line
 * @param exclude rules it out if found in its command line
 */
public record ProcessMatcher(
    Optional<String> executable,
    Optional<Pattern> command,
    Optional<String> ancestor,
    Optional<Pattern> ancestorCommand,
    Optional<Pattern> exclude) {
  /**
   * Steam starts games through "reaper". An audio program has that name too, so the command line
   * must also match.
   */
  public static final ProcessMatcher STEAM =
      new ProcessMatcher(
          Optional.empty(),
          Optional.empty(),
          Optional.of("reaper"),
          Optional.of(Pattern.compile("SteamLaunch")),
          Optional.empty());

  boolean matches(ProcessTable table, ProcessStat process) {
    return executable
            .map(
                glob ->
                    Glob.matches(
                        glob,
                        glob.contains("/")
                            ? table.executable(process)
                            : HostPath.of(table.executable(process)).name()))
            .orElse(true)
        && command.map(pattern -> pattern.matcher(table.commandLine(process)).find()).orElse(true)
        && ((ancestor.isEmpty() && ancestorCommand.isEmpty())
            || table.ancestors(process).stream().anyMatch(older -> isAncestor(table, older)))
        && exclude.filter(pattern -> pattern.matcher(table.commandLine(process)).find()).isEmpty();
  }

  private boolean isAncestor(ProcessTable table, ProcessStat older) {
    // The kernel keeps 15 characters of a name.
    return ancestor
            .map(name -> older.program().equals(name.substring(0, Math.min(15, name.length()))))
            .orElse(true)
        && ancestorCommand
            .map(pattern -> pattern.matcher(table.commandLine(older)).find())
            .orElse(true);
  }
}
