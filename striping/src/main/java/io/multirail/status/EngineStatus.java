package io.multirail.status;

import java.util.List;

/** An engine's rails and holdings, at one moment. */
public final class EngineStatus {
  /** Every port of the host, the idle ones too. */
  public final List<RailSnapshot> rails;

  public final Usage usage;

  public EngineStatus(List<RailSnapshot> rails, Usage usage) {
    this.rails = rails;
    this.usage = usage;
  }

  @Override
  public String toString() {
    return rails + " " + usage;
  }
}
