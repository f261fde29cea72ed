package io.multirail.fetch.shared;

import io.multirail.config.Settings;
import io.multirail.rail.Rail;
import io.multirail.select.Protection;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** This process's rails at one time, and the settings that pair them. Immutable. */
public final class LocalEnd {
  public final List<Rail> rails;
  public final Settings settings;
  public final Protection protection;
  private final Map<String, LocalRail> loads;

  LocalEnd(
      List<Rail> rails, Map<String, LocalRail> loads, Settings settings, Protection protection) {
    this.rails = rails;
    this.loads = Map.copyOf(loads);
    this.settings = settings;
    this.protection = protection;
  }

  public LocalRail loadOf(Rail rail) {
    return Objects.requireNonNull(loads.get(rail.name));
  }
}
