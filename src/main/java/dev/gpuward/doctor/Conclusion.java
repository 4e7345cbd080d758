package dev.gpuward.doctor;

/** A verdict, and the sentence that says it. */
record Conclusion(Verdict verdict, String summary) {
  static Conclusion unknown(String why) {
    return new Conclusion(Verdict.UNKNOWN, "Cannot tell whether the GPU works: " + why + ".");
  }
}
