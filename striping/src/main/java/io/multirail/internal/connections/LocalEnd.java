package io.multirail.internal.connections;

import io.multirail.config.Settings;
import io.multirail.rail.Rail;
import io.multirail.select.Protection;
import java.util.List;

/** This process's rails at one time, and the settings that pair them. Immutable. */
final class LocalEnd {
  final List<Rail> rails;
  final Settings settings;
  final Protection protection;

  LocalEnd(List<Rail> rails, Settings settings, Protection protection) {
    this.protection = protection;
    this.rails = rails;
    this.settings = settings;
  }
}
