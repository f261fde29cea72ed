package io.multirail.rdma.pool;

/** How pinned memory is divided, so that no use can starve another. Immutable. */
public final class PinShares {
  private static final long MAX_QUEUES_BYTES = 256L << 20;
  private static final long MAX_CONNECTIONS_BYTES = 1L << 30;
  private static final long LEAST_AMPLE_BUFFERS_BYTES = 7L << 20;
  private static final long MAX_BUFFERS_BYTES = 64L << 20;

  /** For all completion queues. */
  final long queuesBytes;

  /** Each of these holds for accepting and for dialling, and for serving and for fetching. */
  final long connectionsBytes;

  final long buffersBytes;

  /** What buys freedom from copies. */
  final long surplusBytes;

  public PinShares(long queuesBytes, long connectionsBytes, long buffersBytes, long surplusBytes) {
    this.queuesBytes = queuesBytes;
    this.connectionsBytes = connectionsBytes;
    this.buffersBytes = buffersBytes;
    this.surplusBytes = surplusBytes;
  }

  public static PinShares of(long totalBytes) {
    long queues = Math.min(MAX_QUEUES_BYTES, totalBytes / 16);
    long connections = Math.min(MAX_CONNECTIONS_BYTES, totalBytes / 4);
    long rest = totalBytes - queues - 2 * connections;
    long buffers =
        Math.min(
            rest / 2,
            Math.max(LEAST_AMPLE_BUFFERS_BYTES, Math.min(MAX_BUFFERS_BYTES, totalBytes / 12)));
    return new PinShares(queues, connections, buffers, rest - 2 * buffers);
  }

  public PinShares withoutSurplus() {
    return new PinShares(queuesBytes, connectionsBytes, buffersBytes, 0);
  }

  /**
   * Whether there is room for several threads on a port, and for buffers that may not be needed.
   */
  boolean isAmple() {
    return buffersBytes >= LEAST_AMPLE_BUFFERS_BYTES;
  }
}
