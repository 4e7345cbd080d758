package dev.gpuward.lane.result;

/**
 * One record of a result file.
 *
 * @param title a name for people, where the id is none; else empty
 */
public record Result(TestId id, String title, Outcome outcome, String message) {
  static final int LONGEST_MESSAGE = 4000;

  Result cutTo(int length) {
    if (message.length() <= length) {
      return this;
    }
    int end = Character.isHighSurrogate(message.charAt(length - 1)) ? length - 1 : length;
    return new Result(id, title, outcome, message.substring(0, end) + " [cut]");
  }
}
