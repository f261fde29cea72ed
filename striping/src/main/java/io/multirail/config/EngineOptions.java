package io.multirail.config;

import io.multirail.security.Security;
import java.time.Duration;
import java.util.UUID;

/** What is fixed for one engine, read once so that the hot path looks nothing up. */
public final class EngineOptions {
  /** How often {@code Fetcher.tick} is due. */
  public static final int TICKS_PER_STALL_TIMEOUT = 10;

  public final UUID processId;
  public final Settings settings;
  public final Security security;
  public final long peerTimeoutNanos;
  public final long stallNanos;
  public final long tickNanos;
  public final long idleNanos;
  public final int maxSliceBytes;
  public final boolean checksum;
  public final boolean fallback;
  public final SchedulerKind scheduler;
  public final int eagerBytes;

  /** Whether the eager limit may grow with the number of peers. */
  public final boolean eagerGrows;

  public EngineOptions(UUID processId, Settings settings, Security security, Duration peerTimeout) {
    this.processId = processId;
    this.settings = settings;
    this.security = security;
    peerTimeoutNanos = peerTimeout.toNanos();
    stallNanos = settings.get(Keys.STALL_TIMEOUT).toNanos();
    tickNanos = stallNanos / TICKS_PER_STALL_TIMEOUT;
    idleNanos = settings.get(Keys.IDLE_TIMEOUT).toNanos();
    maxSliceBytes = settings.get(Keys.SLICE_SIZE);
    checksum = settings.get(Keys.CHECKSUM);
    fallback = settings.get(Keys.FALLBACK);
    scheduler = settings.get(Keys.SCHEDULER);
    eagerBytes = settings.get(Keys.EAGER_LIMIT);
    eagerGrows = !settings.sourced(Keys.EAGER_LIMIT).stated;
  }
}
