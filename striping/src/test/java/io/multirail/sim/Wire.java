package io.multirail.sim;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;

/** The cable of one of the fetcher's rails, which all its connections share. */
final class Wire {
  final Set<SimConnection> connections = new LinkedHashSet<>();
  double mbps;

  /** It drops everything while this is above zero. */
  int cuts;

  /** How many of the coming replies it corrupts, and how many it delivers twice. */
  int flips;

  int duplicates;

  /** When a corrupted connection last delivered. A flip is found only at its slice's end. */
  long lastCorruptNanos = Long.MIN_VALUE;

  /** Payloads are only counted, since copying them at 400 Gbit/s would take minutes. */
  boolean movesNoPayload;

  /** One way. */
  long distanceNanos;

  /** The share of bursts that lose a packet, which takes TCP's shortest timeout to repair. */
  double loss;

  long carriedBytes;
  private long busyUntilNanos;

  Wire(double mbps) {
    this.mbps = mbps;
  }

  /** Queues bytes towards the fetcher, and returns how long until they have crossed. */
  long nanosToCarry(int bytes, long nowNanos) {
    busyUntilNanos = Math.max(busyUntilNanos, nowNanos) + (long) (bytes * 8_000.0 / mbps);
    return busyUntilNanos - nowNanos;
  }

  long delayNanos(Random random) {
    return distanceNanos + (loss > 0 && random.nextDouble() < loss ? 200 * SimClock.MILLIS : 0);
  }

  /** As a firewall does whose table is flushed. New connections work. */
  void forgetConnections() {
    connections.forEach(connection -> connection.forgotten = true);
  }

  void reset() {
    List.copyOf(connections).forEach(SimConnection::reset);
  }
}
