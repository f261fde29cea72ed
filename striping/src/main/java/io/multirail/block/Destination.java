package io.multirail.block;

/** Where fetched blocks land. */
public enum Destination {
  /** In the engine's memory, or in a spill file if that is over budget. */
  PAGES,
  /** In a spill file. */
  DISK,
  /** In an array of their own, outside the budget, for a caller that would copy them to one. */
  HEAP
}
