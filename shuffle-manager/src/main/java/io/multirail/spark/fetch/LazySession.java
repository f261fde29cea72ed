package io.multirail.spark.fetch;

import io.multirail.block.FetchSession;
import io.multirail.spark.fetch.RailFetcher.Rails;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A session that may be closed before the rails have opened. Any thread may call it. */
final class LazySession implements AutoCloseable {
  private @Nullable FetchSession session;
  private boolean closed;

  /** Null once this is closed. */
  synchronized @Nullable FetchSession on(Rails rails) {
    if (session == null && !closed) {
      session = rails.sessions.get();
    }
    return closed ? null : session;
  }

  @Override
  public void close() {
    FetchSession open;
    synchronized (this) {
      open = session;
      closed = true;
    }
    if (open != null) {
      open.close();
    }
  }

  synchronized Map<String, Long> fetchedBytes() {
    return session == null ? Map.of() : session.fetchedBytes();
  }
}
