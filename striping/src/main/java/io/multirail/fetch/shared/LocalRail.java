package io.multirail.fetch.shared;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.multirail.config.EngineOptions;
import io.multirail.fetch.schedule.Flow;
import io.multirail.fetch.schedule.Waits;
import io.multirail.rail.Cause;
import io.multirail.rail.Cause.Code;
import io.multirail.rail.Rail;
import io.multirail.rail.RailState;
import io.multirail.rail.RateLimiter;
import io.multirail.status.RailSnapshot;
import io.multirail.transport.Transport;
import java.net.InetAddress;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * One rail's load over all peers. Its credit keeps a thousand peers from answering into one switch
 * port at once. Any thread may call it.
 */
public final class LocalRail {
  private static final long MIN_CREDIT_BYTES = 16L << 20;

  /** 20 ms of the stated bandwidth. */
  private static final long CREDIT_BYTES_PER_MBPS = 2_500;

  /** Of the measured rate, so that the credit grows where slow servers keep it all in use. */
  private static final long CREDIT_NANOS = 60_000_000;

  /** A smaller difference in the rails' delays is not worth a connection. */
  private static final double NOTABLE_DELAY_NANOS = 20_000_000;

  private static final long NOW_WINDOW_NANOS = 2_000_000_000;
  private static final int DELAY_MEMORY_TICKS = 10;
  private static final double SPEED_MEMORY_TICKS = 25;
  private static final int TICKS_FOR_A_SPEED = 4;
  private static final int DOUBT_TICKS = 10 * EngineOptions.TICKS_PER_STALL_TIMEOUT;

  /** Each tick, one more peer for this many connections may add one on a better rail. */
  private static final int CONNECTIONS_PER_MOVE = 16;

  public final String name;
  public final Transport transport;
  public final RateLimiter allowance = new RateLimiter();
  public final Credit credit = new Credit(MIN_CREDIT_BYTES, allowance);
  public final AtomicInteger connections = new AtomicInteger();
  public final LongAdder fetchedBytes = new LongAdder();
  public final Waits waits = new Waits();

  /** Whether a failure was logged as a warning, with no path on this rail passing since. */
  public final AtomicBoolean warned = new AtomicBoolean();

  public final AtomicBoolean saidHeldBack = new AtomicBoolean();

  /** Whether the network has been seen to pass link-local packets. */
  public volatile boolean reachedByLinkLocal;

  // The rest is guarded by this object's lock, except where volatile.
  /** Its failovers, and its bytes and rate as of the start of the present window. */
  private final RailSnapshot counted = new RailSnapshot();

  private long windowStartNanos;
  private long failoverNanos;
  private Rail rail;

  private Flow flow;
  private long latestNanos;
  private long tickBytes;
  private long tickDelayNanos;
  private int tickReplies;
  private int doubtTicks;
  private int movesLeft;

  /** For how long every tick has found its {@code maxRate} used up. */
  private long cappedNanos;

  /** Up to two of the hosts towards which it has failed since anything last came over it. */
  private final Set<InetAddress> silentHosts = new HashSet<>();

  /** Both fade, and count only the ticks throughout which a reply was due. */
  private double busyBytes;

  private double busyNanos;
  private long busyTicks;
  private boolean wasBusy;
  private long uncountedSinceNanos;

  /** How long replies take, with the wait for its cap and without the servers' disks. */
  private volatile double delayNanos;

  LocalRail(Rail rail, Transport transport, long nowNanos) {
    this.rail = rail;
    name = rail.name;
    windowStartNanos = nowNanos;
    this.transport = transport;
    latestNanos = nowNanos;
    flow = flowOf(rail, nowNanos);
    credit.setLimit(minCreditBytes(rail));
    allowance.setRate(rail.maxRateMbps, nowNanos);
  }

  /** The rail of this name has another address, weight or limit. The counters go on. */
  synchronized void become(Rail next, long nowNanos) {
    if (!next.equals(rail)) {
      rail = next;
      flow = flowOf(next, latestNanos);
      allowance.setRate(next.maxRateMbps, nowNanos);
    }
  }

  /** {@code problem} is the worst that keeps it from any one peer. */
  public synchronized void describe(RailSnapshot into, @Nullable Cause problem) {
    into.addCounters(counted, new RailSnapshot());
    into.fetchedBytes = fetchedBytes.sum();
    into.diskWaitMillis = NANOSECONDS.toMillis(waits.diskNanos.sum());
    into.wireWaitMillis = NANOSECONDS.toMillis(waits.wireNanos.sum());
    into.measuredMbps = busyTicks < TICKS_FOR_A_SPEED ? 0 : 8000 * busyBytes / busyNanos;
    into.nowMbps = counted.nowMbps;
    into.failover = counted.failover;
    into.failoverStartMillis = counted.failoverStartMillis;
    into.failoverEndMillis = counted.failoverEndMillis;
    // The fault seems to lie at this end, though some paths have not been tried since.
    into.workingPaths = silentHosts.size() > 1 ? 0 : into.workingPaths;
    if (problem == null || into.state == RailState.IDLE || into.state == RailState.FAILED) {
      return;
    }
    if (problem.isPathFailure()) {
      into.inTrouble = true;
      into.state = into.workingPaths > 0 ? into.state : RailState.FAILED;
    }
    if (problem.code != Code.NO_RAIL_ON_SUBNET || into.workingPaths == 0) {
      into.reason = problem;
    }
  }

  /** A path that had worked has failed, that long ago. */
  public synchronized void onFailover(Cause why, long ageNanos, long nowNanos) {
    counted.failovers++;
    counted.failover = why;
    counted.failoverStartMillis = System.currentTimeMillis() - NANOSECONDS.toMillis(ageNanos);
    counted.failoverEndMillis = 0;
    failoverNanos = nowNanos - ageNanos;
  }

  public synchronized void onReadmitted(long nowNanos) {
    if (counted.failover != null && counted.failoverEndMillis == 0) {
      counted.failoverEndMillis =
          counted.failoverStartMillis + NANOSECONDS.toMillis(nowNanos - failoverNanos);
    }
  }

  public synchronized void onFailedTowards(InetAddress host) {
    if (silentHosts.size() < 2) {
      silentHosts.add(host);
    }
  }

  public synchronized void onHeard() {
    if (!silentHosts.isEmpty()) {
      silentHosts.clear();
    }
  }

  public synchronized void onDelivered(int bytes, long askedNanos, long diskNanos, long nowNanos) {
    // Each peer read the clock before it came here, so the times may be out of order.
    latestNanos += Math.max(0, nowNanos - latestNanos);
    flow.onDelivered(bytes, askedNanos, 0, latestNanos);
    tickBytes += bytes;
    tickDelayNanos += Math.max(0, nowNanos - askedNanos - diskNanos);
    tickReplies++;
    onHeard();
    doubtTicks = 0;
  }

  public synchronized void onRoundTrip(long nanos) {
    flow.onRoundTrip(nanos);
  }

  /** What {@link Flow#delayNanos} is for one path, over all peers. */
  public synchronized double roundTripNanos() {
    return flow.delayNanos();
  }

  /** A path on it went silent, or passed. */
  public synchronized void setDoubted(boolean doubted) {
    doubtTicks = doubted ? DOUBT_TICKS : 0;
  }

  public synchronized boolean isDoubted() {
    return doubtTicks > 0;
  }

  /** How long until all that was asked, and that many more bytes, would have arrived. */
  public synchronized double nanosToFinish(int bytes) {
    return (double) (credit.usedBytes() + bytes) / flow.bytesPerNano();
  }

  public double delayNanos() {
    return delayNanos;
  }

  public boolean isFarBehind(LocalRail other) {
    return delayNanos > 2 * other.delayNanos + NOTABLE_DELAY_NANOS;
  }

  /** A few at a time, so that the delays show the effect before more follow. */
  public synchronized boolean tryLetPeerMove() {
    return movesLeft > 0 && movesLeft-- > 0;
  }

  public synchronized void tick(long tickNanos, long nowNanos) {
    flow.age(nowNanos);
    if (nowNanos - windowStartNanos >= NOW_WINDOW_NANOS) {
      long bytes = fetchedBytes.sum();
      counted.nowMbps =
          8000.0 * (double) (bytes - counted.fetchedBytes) / (double) (nowNanos - windowStartNanos);
      counted.fetchedBytes = bytes;
      windowStartNanos = nowNanos;
    }
    cappedNanos = allowance.hasRoom() ? 0 : cappedNanos + tickNanos;
    if (tickReplies > 0 || credit.usedBytes() == 0) {
      double sample = (double) tickDelayNanos / Math.max(1, tickReplies) + (double) cappedNanos;
      double before = delayNanos;
      delayNanos = before + (sample - before) / DELAY_MEMORY_TICKS;
    }
    credit.setLimit(
        Math.max(
            minCreditBytes(rail), (long) ((double) tickBytes * CREDIT_NANOS / (double) tickNanos)));
    boolean busy = credit.usedBytes() > 0;
    if (!wasBusy || !busy) {
      uncountedSinceNanos = nowNanos;
    } else if (tickBytes > 0) {
      // On a slow rail a slice takes several ticks.
      busyBytes += (double) tickBytes - busyBytes / SPEED_MEMORY_TICKS;
      busyNanos += (double) (nowNanos - uncountedSinceNanos) - busyNanos / SPEED_MEMORY_TICKS;
      busyTicks++;
      uncountedSinceNanos = nowNanos;
    }
    wasBusy = busy;
    movesLeft = 1 + connections.get() / CONNECTIONS_PER_MOVE;
    doubtTicks = Math.max(0, doubtTicks - 1);
    tickBytes = 0;
    tickDelayNanos = 0;
    tickReplies = 0;
  }

  private static Flow flowOf(Rail rail, long nowNanos) {
    Flow flow = new Flow(rail.bandwidthMbps, rail.latencyMicros, nowNanos);
    flow.limitTo(rail.maxRateMbps);
    return flow;
  }

  private static long minCreditBytes(Rail rail) {
    return Math.max(MIN_CREDIT_BYTES, rail.bandwidthMbps * CREDIT_BYTES_PER_MBPS);
  }
}
