package io.multirail.status;

import java.util.EnumMap;
import java.util.Map;

/** What an engine holds at one moment. docs/limits.md gives the limits. */
public final class Usage {
  /** The quantities. */
  public enum Of {
    /** Blocks being fetched or not yet closed, and replies being sent. */
    MEMORY_BYTES,
    /** Direct memory held: in use, or kept for reuse for a few seconds. */
    ALLOCATED_BYTES,
    /** All that ever went to spill files. */
    SPILLED_BYTES,
    SPILL_FILES,
    UNFINISHED_BATCHES,
    OUTGOING_CONNECTIONS,
    ACCEPTED_CONNECTIONS,
    LEASES,
    /** Files held open by replies being sent. */
    OPEN_FILES,
    /** All the payload that was copied into memory on arrival, and did not land in place. */
    COPIED_BYTES,
    /** By RDMA rails, with an estimate of what the cards pin for their queues. */
    PINNED_BYTES
  }

  private final Map<Of, Long> values = new EnumMap<>(Of.class);

  public Usage(Map<Of, Long> values) {
    this.values.putAll(values);
  }

  public long get(Of quantity) {
    return values.getOrDefault(quantity, 0L);
  }

  @Override
  public String toString() {
    return values.toString();
  }
}
