package io.multirail.hadoop;

import io.multirail.block.FetchException;
import io.multirail.rail.Cause.Code;
import java.io.IOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Why some of a host's map outputs did not come over the rails. */
public final class RailFailure extends IOException {
  private final @Nullable String map;

  private RailFailure(String message, Throwable cause, @Nullable String map) {
    super(message, cause);
    this.map = map;
  }

  static RailFailure ofHost(Throwable cause) {
    return new RailFailure(String.valueOf(cause.getMessage()), cause, null);
  }

  static RailFailure whileCopying(String map, Throwable cause) {
    if (!(cause instanceof FetchException)) {
      return new RailFailure("The output of " + map + " is unreadable: " + cause, cause, map);
    }
    return ((FetchException) cause).reason.code == Code.BLOCK_UNAVAILABLE
        ? new RailFailure(String.valueOf(cause.getMessage()), cause, map)
        : ofHost(cause);
  }

  /** The map whose output is missing or damaged; nothing if the host was out of reach. */
  public Optional<String> map() {
    return Optional.ofNullable(map);
  }

  /** For how long nothing had come from the host. */
  long nanosWaited() {
    return getCause() instanceof FetchException
        ? System.nanoTime() - ((FetchException) getCause()).waitingSinceNanos
        : 0;
  }
}
