package io.multirail.status;

import io.multirail.rail.Cause;
import java.util.List;
import java.util.Optional;

/** An engine's rails and holdings, at one moment. */
public final class EngineStatus {
  /** Every port of the host, the idle ones too. */
  public final List<RailSnapshot> rails;

  public final Usage usage;

  /** Why the host file's present text is not in force. */
  public final Optional<Cause> refusedFile;

  public EngineStatus(List<RailSnapshot> rails, Usage usage, Optional<Cause> refusedFile) {
    this.rails = rails;
    this.usage = usage;
    this.refusedFile = refusedFile;
  }

  @Override
  public String toString() {
    return rails + " " + usage;
  }
}
