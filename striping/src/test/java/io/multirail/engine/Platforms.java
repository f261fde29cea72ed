package io.multirail.engine;

import io.multirail.live.Platform;
import io.multirail.transport.TransportProvider;
import java.util.List;

/** Real clocks and threads, for tests that bring their own transport. */
public final class Platforms {
  private Platforms() {}

  public static Platform with(TransportProvider provider) {
    return new JvmPlatform(List.of(provider));
  }
}
