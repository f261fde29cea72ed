package io.multirail.config;

import io.multirail.rail.RailKind;
import java.util.Locale;
import java.util.function.Function;

/** What can be stated for a kind of rail ({@code KIND.x}) or for one rail ({@code rail.NAME.x}). */
public enum RailProperty {
  EXCLUSIVITY(
      "Rank, 0 to 65536. Per peer, the highest tier that works carries the data and lower tiers"
          + " stand by. A path has the lower rank of its two ends."),
  BANDWIDTH(
      "Mbit/s, or with a unit (`25g`); 0 detects it. The share of a path under `weighted`, and its"
          + " starting share under `adaptive`."),
  LATENCY("Microseconds. Small transfers go by it until a path has been measured."),
  MAX_RATE(
      "The most that one process moves over a rail in each direction, written like `bandwidth`; 0"
          + " is no limit. The other rails take the rest.");

  private final String doc;

  RailProperty(String doc) {
    this.doc = doc;
  }

  public Setting<Integer> of(RailKind kind) {
    if (this == EXCLUSIVITY) {
      return setting(kind.toString(), kind.defaultExclusivity());
    }
    return setting(kind.toString(), this == LATENCY ? kind.defaultLatencyMicros() : 0);
  }

  /** The setting for one interface, device or {@code device:port}. It has no default of its own. */
  public Setting<Integer> ofRail(String name) {
    return setting("rail." + name, 0);
  }

  private Setting<Integer> setting(String owner, int defaultValue) {
    return new Setting<>(owner + "." + this, Integer.toString(defaultValue), parser(), doc, true);
  }

  private Function<String, Integer> parser() {
    if (this == EXCLUSIVITY) {
      return Values.integer(0, 65536);
    }
    return this == LATENCY
        ? Values::microseconds
        : Values.megabits(this == BANDWIDTH ? "detects the speed" : "is no limit");
  }

  @Override
  public String toString() {
    return this == MAX_RATE ? "maxRate" : name().toLowerCase(Locale.ROOT);
  }
}
