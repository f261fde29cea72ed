package io.multirail.fetch.schedule;

/**
 * One path's traffic: the bytes asked for and not yet received, the measured rate, and the window
 * that follows from it. Not thread-safe.
 */
public final class Flow {
  public static final int MIN_SLICE_BYTES = 16 << 10;

  /** The most of a window that is not there to cover the round trip or the server's disk. */
  public static final int MAX_WINDOW_BYTES = 16 << 20;

  static final int SLICES_PER_WINDOW = 4;
  private static final int MIN_WINDOW_BYTES = SLICES_PER_WINDOW * MIN_SLICE_BYTES;
  private static final int MIN_FIRST_WINDOW_BYTES = 256 << 10;
  private static final long FIRST_WINDOW_NANOS = 200_000;

  /**
   * Enough requested data to keep the wire busy while a request queues behind the traffic of the
   * other direction, and either process waits for a CPU or a GC.
   */
  private static final long HORIZON_NANOS = 120_000_000;

  private static final double RATE_MEMORY_NANOS = 100_000_000;
  private static final double MIN_MEASURED_NANOS = 1_000_000;

  /** One lost packet outweighs many quick replies: its repair takes a thousand times as long. */
  private static final double DELAY_RISE = 1.0 / 8;

  private static final double DELAY_FALL = 1.0 / 32;

  /** A path that is avoided shows nothing new, so its delay fades until it is tried again. */
  private static final double DELAY_HALF_LIFE_NANOS = 15e9;

  private static final long AGING_STEP_NANOS = 100_000_000;

  final double statedBytesPerNano;
  final long latencyNanos;

  /** The time that the stated bandwidth needs for all that was asked. Weighted keeps it level. */
  double statedNanos;

  private long inFlightBytes;
  private long lastRequestNanos;
  private long lastDeliveryNanos;
  private long roundTripNanos;
  private double serverNanos;
  private double delayNanos;
  private long agedNanos;
  private int arrivingReplies;
  private long arrivingSinceNanos;
  private long lastReplyNanos;
  private long arrivingSinceReplyNanos;

  /** For how long any reply has been arriving, since the last delivery. */
  private long arrivingNanos;

  private double sampledBytes;
  private double sampledNanos;

  /** Stated speeds are often wrong, so the window starts small and doubles each round trip. */
  private long earnedWindowBytes;

  private double maxBytesPerNano = Double.MAX_VALUE;

  public Flow(int bandwidthMbps, int latencyMicros, long nowNanos) {
    statedBytesPerNano = bandwidthMbps / 8_000.0;
    latencyNanos = latencyMicros * 1_000L;
    restart(nowNanos);
  }

  /** Under a {@code maxRate} slices still cross at the wire's speed, which would mislead. */
  public void limitTo(int maxRateMbps) {
    if (maxRateMbps > 0) {
      maxBytesPerNano = Math.min(maxBytesPerNano, maxRateMbps / 8_000.0);
    }
  }

  /** Forgets the measurements, as after a failure. */
  public void restart(long nowNanos) {
    sampledBytes = 0;
    sampledNanos = 0;
    roundTripNanos = -1;
    delayNanos = 0;
    agedNanos = nowNanos;
    serverNanos = 0;
    earnedWindowBytes =
        Math.max(MIN_FIRST_WINDOW_BYTES, (long) (statedBytesPerNano * FIRST_WINDOW_NANOS));
    lastRequestNanos = nowNanos;
    lastDeliveryNanos = nowNanos - 1;
    lastReplyNanos = nowNanos;
  }

  public void onRequest(int bytes, long nowNanos) {
    inFlightBytes += bytes;
    statedNanos += bytes / statedBytesPerNano;
    lastRequestNanos = nowNanos;
  }

  /** A request has ended, in whatever way. */
  public void onSettled(int requestedBytes) {
    inFlightBytes -= requestedBytes;
  }

  /** The first bytes of a reply have come. */
  public void onReplyBegan(long nowNanos) {
    countArrivingTime(nowNanos);
    arrivingReplies++;
  }

  /** A reply that began has come whole, or never will. */
  public void onReplyEnded(long nowNanos) {
    countArrivingTime(nowNanos);
    arrivingReplies--;
  }

  /**
   * Splits the time since the reply before this one, or since its request if that was later. It
   * comes before {@link #onDelivered}. The disk is blamed only while nothing else was arriving.
   */
  public void countWait(long requestedNanos, long diskNanos, long nowNanos, Waits into) {
    countArrivingTime(nowNanos);
    long waited = Math.min(nowNanos - requestedNanos, nowNanos - lastReplyNanos);
    long forDisk = Math.max(0, Math.min(diskNanos, waited - arrivingSinceReplyNanos));
    into.diskNanos.add(forDisk);
    into.wireNanos.add(waited - forDisk);
    lastReplyNanos = nowNanos;
    arrivingSinceReplyNanos = 0;
  }

  /** A reply has arrived whole, of which the server spent {@code diskNanos} on its disk. */
  public void onDelivered(int bytes, long requestedNanos, long diskNanos, long nowNanos) {
    long waited = nowNanos - requestedNanos;
    roundTripNanos = roundTripNanos < 0 ? waited : Math.min(roundTripNanos, waited);
    if (bytes < MIN_SLICE_BYTES / 4) {
      return;
    }
    serverNanos += ((double) diskNanos - serverNanos) / 4;
    earnedWindowBytes =
        Math.min(Math.max(MAX_WINDOW_BYTES, neededBytes()), earnedWindowBytes + bytes);
    countArrivingTime(nowNanos);
    long interval = nowNanos - lastDeliveryNanos;
    long idleForDisk = Math.max(0, Math.min(interval - arrivingNanos, diskNanos));
    boolean backlogged = requestedNanos - lastDeliveryNanos <= 0;
    // After a pause the interval tells of light demand, and not of the wire. But replies that
    // arrive
    // side by side end together, so their time must count with the first of them.
    long wireNanos = backlogged ? interval - idleForDisk : arrivingNanos;
    lastDeliveryNanos = nowNanos;
    arrivingNanos = 0;
    if (backlogged || arrivingReplies > 0) {
      double kept = RATE_MEMORY_NANOS / (RATE_MEMORY_NANOS + (double) wireNanos);
      sampledBytes = sampledBytes * kept + bytes;
      sampledNanos = sampledNanos * kept + (double) wireNanos;
    }
  }

  /** A reply took that long, beyond what its bytes and the server's disk explain. */
  public void onRoundTrip(long nanos) {
    double step = (double) Math.max(0, nanos) - delayNanos;
    delayNanos += step * (step > 0 ? DELAY_RISE : DELAY_FALL);
  }

  public void age(long nowNanos) {
    if (nowNanos - agedNanos >= AGING_STEP_NANOS) {
      delayNanos *= Math.pow(0.5, (double) (nowNanos - agedNanos) / DELAY_HALF_LIFE_NANOS);
      agedNanos = nowNanos;
    }
  }

  /** What distance and lost packets add to a reply. */
  public double delayNanos() {
    return delayNanos;
  }

  /** A slice was given up after landing for that long, so the rate has fallen below this. */
  public void onTrickle(int bytes, long nanos) {
    sampledBytes = bytes;
    sampledNanos = (double) nanos;
  }

  public long inFlightBytes() {
    return inFlightBytes;
  }

  /** The measured rate, or the stated one until there is a measurement. */
  public double bytesPerNano() {
    return Math.min(
        maxBytesPerNano, isMeasured() ? sampledBytes / sampledNanos : statedBytesPerNano);
  }

  public long windowBytes() {
    // A cap may keep two slices from ever being under way together, and so from being measured.
    if (!isMeasured() && maxBytesPerNano == Double.MAX_VALUE) {
      return earnedWindowBytes;
    }
    return Math.max(MIN_WINDOW_BYTES, Math.min(earnedWindowBytes, neededBytes()));
  }

  boolean hasCredit() {
    return inFlightBytes < windowBytes();
  }

  /** How long until that many more bytes would have arrived. */
  double nanosToFinish(long bytes) {
    return (double) latencyNanos + delayNanos + (double) (inFlightBytes + bytes) / bytesPerNano();
  }

  long nanosSinceRequest(long nowNanos) {
    return nowNanos - lastRequestNanos;
  }

  private long neededBytes() {
    double ahead = Math.min(MAX_WINDOW_BYTES, bytesPerNano() * HORIZON_NANOS);
    return (long) (ahead + bytesPerNano() * (2.0 * (double) roundTripNanos + 1.5 * serverNanos));
  }

  private void countArrivingTime(long nowNanos) {
    long nanos = arrivingReplies > 0 ? nowNanos - arrivingSinceNanos : 0;
    arrivingNanos += nanos;
    arrivingSinceReplyNanos += nanos;
    arrivingSinceNanos = nowNanos;
  }

  private boolean isMeasured() {
    return sampledNanos >= MIN_MEASURED_NANOS;
  }
}
