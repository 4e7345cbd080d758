package dev.gpuward.api;

import java.util.List;
import java.util.Map;

/**
 * What the doctor concluded.
 *
 * @param verdict "ready", "degraded", "broken", "no-gpu" or "unknown"
 * @param summary the verdict as one sentence
 * @param findings errors and warnings, the likeliest root cause first
 * @param undecided for each check that lacked evidence, by its id, the reason
 */
public record Report(
    String verdict, String summary, List<Problem> findings, Map<String, String> undecided) {
  /**
   * One fault. Its texts may quote the machine, so escape them for wherever they are shown.
   *
   * @param id its entry in the catalog, such as "render-group"
   * @param severity "error" or "warning"
   * @param title what is wrong, in the reader's terms
   * @param evidence what shows it
   * @param remedy the steps that mend it on that machine
   */
  public record Problem(
      String id, String severity, String title, List<String> evidence, List<Step> remedy) {}

  /**
   * One step of a remedy.
   *
   * @param text what to do
   * @param commands what to type for it, if anything
   */
  public record Step(String text, List<String> commands) {}
}
