package io.multirail.rdma;

import io.multirail.config.Keys;
import io.multirail.config.Settings;
import io.multirail.rail.Rail;
import io.multirail.rail.RailKind;
import io.multirail.rdma.pool.PinBudget;
import io.multirail.rdma.verbs.Device;
import java.io.IOException;
import java.util.OptionalInt;

/** What the settings ask of every port and connection. */
final class Tuning {
  private static final int MBPS_PER_THREAD = 50_000;
  private static final int MAX_THREADS_BY_SPEED = 8;
  private static final long ACK_TIMEOUT_UNIT_NANOS = 4096;

  /** 0.54 s, so that seven tries outlast a pause of the fabric of over 3 s; and 4 s. */
  private static final int MIN_ACK_TIMEOUT = 17;

  private static final int MAX_ACK_TIMEOUT = 20;

  /** A packet can be lost a few times in a row before the path seems silent. */
  private static final int RETRANSMITS_PER_STALL = 4;

  final long mapFromBytes;
  private final OptionalInt typeOfService;
  private final int ackTimeout;
  private final int statedThreads;

  Tuning(Settings settings) {
    mapFromBytes = settings.get(Keys.RDMA_MAP_FROM);
    typeOfService = settings.get(Keys.RDMA_TOS);
    statedThreads = settings.get(Keys.RDMA_THREADS);
    long units =
        settings.get(Keys.STALL_TIMEOUT).toNanos() / RETRANSMITS_PER_STALL / ACK_TIMEOUT_UNIT_NANOS;
    int fitting = Long.SIZE - 1 - Long.numberOfLeadingZeros(units);
    ackTimeout = Math.max(MIN_ACK_TIMEOUT, Math.min(MAX_ACK_TIMEOUT, fitting));
  }

  /** On InfiniBand the subnet manager knows the right timer. */
  void applyTo(Device device, long id, RailKind kind) throws IOException {
    device.tune(
        id, typeOfService, kind == RailKind.IB ? OptionalInt.empty() : OptionalInt.of(ackTimeout));
  }

  boolean statesThreads() {
    return statedThreads > 0;
  }

  /** Each thread's completion queue is pinned too, so a small budget has one. */
  int threadsFor(Rail rail, PinBudget budget, int cores) {
    if (statedThreads > 0) {
      return statedThreads;
    }
    int bySpeed = Math.min(MAX_THREADS_BY_SPEED, 1 + (rail.bandwidthMbps - 1) / MBPS_PER_THREAD);
    return budget.isAmple() ? Math.min(bySpeed, cores) : 1;
  }
}
