package dev.gpuward.lease.daemon;

import dev.gpuward.host.Answer;
import dev.gpuward.host.Host;
import dev.gpuward.host.Os;
import dev.gpuward.host.Question;
import dev.gpuward.host.UnknownReason;
import dev.gpuward.os.Self;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * This machine, with a process that /proc hides reported as unreadable and not as absent. Where
 * /proc is mounted with hidepid, a command that changes its user vanishes from it, and the daemon
 * would give the command's card away.
 */
public record HidepidAwareHost(Host delegate) implements Host {
  private static final Pattern PROCESS_STAT = Pattern.compile("/proc/([1-9]\\d*)/stat");

  @Override
  public Os os() {
    return delegate.os();
  }

  @Override
  public Answer ask(Question question) {
    Answer answer = delegate.ask(question);
    return answer.absent() && isStatOfExistingProcess(question.subject())
        ? Answer.unknown(UnknownReason.refused(question.subject()))
        : answer;
  }

  /** Any user may ask for the session of any process, whatever /proc shows. */
  private static boolean isStatOfExistingProcess(String path) {
    Matcher stat = PROCESS_STAT.matcher(path);
    return stat.matches() && Self.sessionOf(Integer.parseInt(stat.group(1))) >= 0;
  }
}
