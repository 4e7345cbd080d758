package dev.gpuward.os;

import java.lang.reflect.Proxy;

/** The signals that gpuward sends, catches or passes on, with Linux's numbers. */
public enum Signal {
  HUP(1),
  INT(2),
  QUIT(3),
  KILL(9),
  USR1(10),
  USR2(12),
  PIPE(13),
  ALRM(14),
  TERM(15),
  CHLD(17),
  CONT(18),
  STOP(19),
  TSTP(20),
  TTIN(21),
  TTOU(22),
  XCPU(24),
  XFSZ(25),
  WINCH(28);

  private static final int DEFAULT = 0;
  private static final int IGNORE = 1;

  private final int number;

  Signal(int number) {
    this.number = number;
  }

  public int number() {
    return number;
  }

  /** Its place in a mask, such as those of /proc/PID/status. */
  public long bit() {
    return 1L << (number - 1);
  }

  public boolean isIn(long mask) {
    return (mask & bit()) != 0;
  }

  public void sendTo(int pid) {
    Libc.call("kill", pid, number);
  }

  public void ignore() {
    Libc.call("signal", number, IGNORE);
  }

  /** Lets it end or stop this process, as if it had no handler. Afterwards it has none. */
  public void raiseDefault() {
    Libc.call("signal", number, DEFAULT);
    Libc.call("raise", number);
  }

  /**
   * Runs the action, on a thread of its own, each time that this process gets it. By reflection,
   * since javac's warning about sun.misc cannot be switched off.
   */
  public void handle(Runnable action) {
    try {
      Class<?> signal = Class.forName("sun.misc.Signal");
      Class<?> handler = Class.forName("sun.misc.SignalHandler");
      Object proxy =
          Proxy.newProxyInstance(
              Signal.class.getClassLoader(),
              new Class<?>[] {handler},
              (_, _, _) -> {
                action.run();
                return true;
              });
      signal
          .getMethod("handle", signal, handler)
          .invoke(null, signal.getConstructor(String.class).newInstance(name()), proxy);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("cannot catch SIG" + name(), e);
    }
  }
}
