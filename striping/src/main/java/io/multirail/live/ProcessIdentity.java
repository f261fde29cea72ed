package io.multirail.live;

import org.jspecify.annotations.Nullable;

/** Who an engine's process is, to its peers and in the choice of its rails. */
public final class ProcessIdentity {
  /** What logs call it. */
  public String name = "process " + ProcessHandle.current().pid();

  /** Tells the processes of one host apart, for {@code locality=rotate}. */
  public int ordinal;

  /** Where Spark or Hadoop itself reaches it. Null if they do not; empty for the host's name. */
  public @Nullable String ownHost;

  public int ownPort;
}
