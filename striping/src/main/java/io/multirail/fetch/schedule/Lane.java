package io.multirail.fetch.schedule;

/** A path, as a scheduler sees it. */
public interface Lane {
  Flow flow();

  /** False while something other than its window holds it back, such as a full local rail. */
  boolean acceptsRequest();

  /** The largest slice that both ends allow. */
  int maxSliceBytes();

  int connections();
}
