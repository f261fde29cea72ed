package io.multirail.fetch.shared;

import io.multirail.config.Settings;
import io.multirail.rail.Rail;
import io.multirail.select.Protection;
import java.util.List;

/** This process's rails at one time, and the settings that pair them. Immutable. */
public final class LocalEnd {
  public final List<Rail> rails;
  public final Settings settings;
  public final Protection protection;

  LocalEnd(List<Rail> rails, Settings settings, Protection protection) {
    this.protection = protection;
    this.rails = rails;
    this.settings = settings;
  }
}
