package io.multirail.fetch.shared;

import io.multirail.config.Keys;
import io.multirail.config.Settings;
import io.multirail.fetch.connection.Silence;
import io.multirail.security.Security;
import java.time.Duration;
import java.util.UUID;

/** The fixed terms of one fetcher, read once so that the hot path looks nothing up. */
public final class Terms {
  public final Settings settings;
  public final long peerTimeoutNanos;
  public final long stallNanos;
  public final long idleNanos;
  public final UUID processId;
  public final Security security;
  public final long tickNanos;
  public final int maxSliceBytes;
  public final boolean checksum;

  public Terms(UUID processId, Settings settings, Security security, Duration peerTimeout) {
    this.processId = processId;
    this.settings = settings;
    this.security = security;
    peerTimeoutNanos = peerTimeout.toNanos();
    stallNanos = settings.get(Keys.STALL_TIMEOUT).toNanos();
    tickNanos = stallNanos / Silence.TICKS_PER_STALL_TIMEOUT;
    idleNanos = settings.get(Keys.IDLE_TIMEOUT).toNanos();
    maxSliceBytes = settings.get(Keys.SLICE_SIZE);
    checksum = settings.get(Keys.CHECKSUM);
  }
}
