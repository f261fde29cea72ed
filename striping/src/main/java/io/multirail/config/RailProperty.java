package io.multirail.config;

import io.multirail.rail.RailKind;
import java.util.Locale;
import java.util.function.Function;

/** What can be stated for a kind of rail ({@code KIND.x}) or for one rail ({@code rail.NAME.x}). */
public enum RailProperty {
  EXCLUSIVITY,
  BANDWIDTH,
  LATENCY,
  MAX_RATE;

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
    return new Setting<>(owner + "." + this, Integer.toString(defaultValue), parser(), true);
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
