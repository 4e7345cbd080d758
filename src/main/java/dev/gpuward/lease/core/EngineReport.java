package dev.gpuward.lease.core;

import java.util.Locale;

/** What an engine's client tells the scheduler. */
public enum EngineReport {
  LOADING,
  IDLE,
  BUSY,
  /** It is ready, and has no way to say whether it is busy. */
  SILENT,
  /** It times out, or answers nonsense. That counts as busy. */
  UNRESPONSIVE,
  /** The present step of a drain or a resume has been done, or could not be. */
  DONE,
  FAILED,
  /** A parked engine is asked for, or no longer. */
  WANTED,
  UNWANTED,
  /** An adopted engine has unloaded by itself, or has gone. */
  UNLOADED;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
