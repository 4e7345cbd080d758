package dev.gpuward.lane;

import dev.gpuward.base.Text;
import java.util.List;

/** A pattern in which only * is special, since test ids are full of brackets and dots. */
public final class Wildcard {
  private final String text;
  private final List<String> pieces;

  public Wildcard(String text) {
    this.text = text;
    this.pieces = Text.split(text, '*');
  }

  public boolean isExact() {
    return pieces.size() == 1;
  }

  public boolean matches(String candidate) {
    if (isExact() || !candidate.startsWith(pieces.getFirst())) {
      return text.equals(candidate);
    }
    int at = pieces.getFirst().length();
    for (String piece : pieces.subList(1, pieces.size() - 1)) {
      int found = candidate.indexOf(piece, at);
      if (found < 0) {
        return false;
      }
      at = found + piece.length();
    }
    return candidate.length() - pieces.getLast().length() >= at
        && candidate.endsWith(pieces.getLast());
  }

  @Override
  public String toString() {
    return text;
  }
}
