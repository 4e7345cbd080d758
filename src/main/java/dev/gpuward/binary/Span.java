package dev.gpuward.binary;

import dev.gpuward.host.Undecided;
import java.util.List;

/** A part of a file, and the address at which it is mapped. */
record Span(long offset, long size, long address) {
  long end() {
    return offset + size;
  }

  /** Where an address lies in the file. */
  static long locate(List<Span> mapped, long address, Ranges file) throws Undecided {
    for (Span span : mapped) {
      if (address >= span.address && address - span.address < span.size) {
        return span.offset + address - span.address;
      }
    }
    throw file.damaged("it names an address that it does not hold");
  }

  /** A download that stopped early has sound headers, so the last byte is what shows it. */
  static void checkPresent(List<Span> spans, Ranges file) throws Undecided {
    long end = 1;
    for (Span span : spans) {
      if (span.offset < 0 || span.size < 0 || span.end() < 0) {
        throw file.damaged("it points outside itself");
      }
      end = Math.max(end, span.size == 0 ? 0 : span.end());
    }
    file.exactly(end - 1, 1);
  }
}
