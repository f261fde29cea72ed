package io.multirail.fetch.schedule;

/** Sizes slices in proportion to a path's window, so that each takes about the same time. */
final class Slices {
  private static final int ALIGNMENT_BYTES = 4 << 10;

  private Slices() {}

  /** A full slice, or less if the lane's share of what remains is less. */
  static int size(Lane lane, double shareBytes) {
    // Many connections mean hashed wires, and a wire idles unless a connection on it has a slice.
    int slices = Math.max(Flow.SLICES_PER_WINDOW, 2 * (lane.connections() - 2));
    long full = Math.min(lane.maxSliceBytes(), lane.flow().windowBytes() / slices);
    // Crumbs would cost more CPU than their finer split saves time.
    long size = Math.min(full, Math.max(full / 4, (long) shareBytes + ALIGNMENT_BYTES));
    long aligned = Math.max(Flow.MIN_SLICE_BYTES, size - size % ALIGNMENT_BYTES);
    return (int) Math.min(lane.maxSliceBytes(), aligned);
  }
}
