package io.multirail.fetch;

import io.multirail.config.Keys;
import io.multirail.config.SchedulerKind;
import io.multirail.config.Settings;
import io.multirail.fetch.path.PeerPaths;
import io.multirail.fetch.shared.Terms;
import io.multirail.security.Security;
import java.time.Duration;
import java.util.UUID;

/** The fixed terms of one fetcher. */
public final class FetchOptions {
  // In stall timeouts.
  private static final int WAIT_BEFORE_FALLBACK = 4;
  private static final int WAIT_AFTER_ERRORS = 5;

  /** The other transfer waits out its own timeout afterwards, so ours adds only this part of it. */
  private static final int SILENCES_PER_PEER_TIMEOUT = 8;

  final Terms terms;
  final SchedulerKind scheduler;
  final int eagerBytes;

  /** Whether the eager limit may grow with the number of peers. */
  final boolean eagerGrows;

  final boolean fallback;

  /** The stall timeouts of silence on all paths after which fetches fall back. */
  final int silenceBeforeFallback;

  public FetchOptions(UUID processId, Settings settings, Security security, Duration peerTimeout) {
    terms = new Terms(processId, settings, security, peerTimeout);
    scheduler = settings.get(Keys.SCHEDULER);
    eagerBytes = settings.get(Keys.EAGER_LIMIT);
    eagerGrows = !settings.stated().containsKey(Keys.EAGER_LIMIT.name());
    fallback = settings.get(Keys.FALLBACK);
    long part = terms.peerTimeoutNanos / SILENCES_PER_PEER_TIMEOUT / terms.stallNanos;
    silenceBeforeFallback = (int) Math.max(WAIT_BEFORE_FALLBACK, Math.min(part, 1 << 24));
  }

  /** The stall timeouts for which work may wait for a path, unless the peer timeout ends first. */
  int patience(PeerPaths.Prospect prospect) {
    switch (prospect) {
      case WAITING_FOR_ROOM:
      case CONNECTING:
        return fallback ? WAIT_BEFORE_FALLBACK : Integer.MAX_VALUE;
      case MAYBE_PAUSED:
        return fallback ? 0 : Integer.MAX_VALUE;
      case ERRORS:
        return fallback ? 0 : WAIT_AFTER_ERRORS;
      default:
        return 0;
    }
  }
}
