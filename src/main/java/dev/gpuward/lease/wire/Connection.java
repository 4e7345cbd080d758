package dev.gpuward.lease.wire;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gpuward.base.Failure;
import dev.gpuward.base.JsonObject;
import dev.gpuward.base.JsonValue;
import dev.gpuward.base.Sizes;
import dev.gpuward.os.Descriptor;
import dev.gpuward.os.Poll;
import dev.gpuward.os.SystemError;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;

/** JSON lines over a socket that never blocks. */
public final class Connection implements AutoCloseable {
  public static final int VERSION = 1;

  /** Holds a lease's tag in its command's environment. The daemon finds a lost command by it. */
  public static final String TAG_VARIABLE = "GPUWARD_LEASE_TAG";

  /** How every release of the daemon ends its error about an `op` of a later release. */
  public static final String UNKNOWN_OPERATION = "is not one that this daemon knows";

  public static final int LONGEST_REQUEST = 64 << 10;
  static final int LONGEST_REPLY = 32 << 20;

  private final Descriptor socket;
  private final int longestLine;
  private final ByteArrayOutputStream partial = new ByteArrayOutputStream();
  private final Deque<byte[]> lines = new ArrayDeque<>();
  private final Deque<ByteBuffer> unsent = new ArrayDeque<>();
  private long unsentBytes;
  private boolean isBroken;

  public Connection(Descriptor socket, int longestLine) {
    this.socket = socket;
    this.longestLine = longestLine;
  }

  public static JsonObject request(String operation) {
    return new JsonObject().put("v", VERSION).put("op", operation);
  }

  public static JsonObject reply(String type) {
    return new JsonObject().put("v", VERSION).put("type", type);
  }

  /** Has that wait also send what is unsent, and read what arrives. */
  public Poll watch(Poll poll, Runnable afterReading) {
    if (!unsent.isEmpty()) {
      poll.onWritable(socket, this::flush);
    }
    return poll.onReadable(
        socket,
        () -> {
          receive();
          afterReading.run();
        });
  }

  /** The next message that has arrived whole. One that is too long, or no JSON, is a failure. */
  public Optional<JsonValue> next() {
    byte[] line = lines.poll();
    if ((line == null ? partial.size() : line.length) > longestLine) {
      throw new Failure("the message is longer than " + Sizes.format(longestLine));
    }
    return Optional.ofNullable(line).map(bytes -> JsonValue.parse("the message", bytes));
  }

  public void send(JsonObject message) {
    byte[] line = message.line().getBytes(UTF_8);
    unsent.add(ByteBuffer.wrap(line));
    unsentBytes += line.length;
    flush();
  }

  /** Whether the other end has gone. What it sent before can still be read. */
  public boolean isBroken() {
    return isBroken;
  }

  public boolean isInMidMessage() {
    return partial.size() > 0;
  }

  public long unsentBytes() {
    return unsentBytes;
  }

  private void receive() {
    try {
      Optional<byte[]> bytes = socket.read();
      bytes.ifPresent(this::split);
      isBroken = bytes.isEmpty();
    } catch (SystemError _) {
      isBroken = true;
    }
  }

  private void split(byte[] bytes) {
    int start = 0;
    for (int i = 0; i < bytes.length; i++) {
      if (bytes[i] == '\n') {
        partial.write(bytes, start, i - start);
        if (!partial.toString(ISO_8859_1).isBlank()) {
          lines.add(partial.toByteArray());
        }
        partial.reset();
        start = i + 1;
      }
    }
    partial.write(bytes, start, bytes.length - start);
  }

  private void flush() {
    try {
      for (ByteBuffer first; (first = unsent.peek()) != null; unsent.remove()) {
        int before = first.remaining();
        socket.write(first);
        unsentBytes -= before - first.remaining();
        if (first.hasRemaining()) {
          return;
        }
      }
    } catch (SystemError _) {
      // The next read finds the end, after whatever the other side last said.
      unsent.clear();
      unsentBytes = 0;
    }
  }

  @Override
  public void close() {
    socket.close();
  }
}
