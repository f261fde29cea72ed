package io.multirail.rail;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** The part that a port plays. */
public enum RailState {
  /** Carries data to peers that are equipped like this host. */
  USED,
  /** Listened on, and used for a peer to which nothing better works. */
  STANDBY,
  /** Neither listened on nor used. */
  IDLE,
  /** Chosen, and found not to work by a running engine, which probes it until it does. */
  FAILED;

  @Override
  @JsonValue
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
