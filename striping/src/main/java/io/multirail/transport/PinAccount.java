package io.multirail.transport;

import java.util.function.LongConsumer;

/**
 * The memory outside the heap that an engine has for a transport to pin. Any thread may call it.
 */
public final class PinAccount {
  public static final PinAccount UNLIMITED = new PinAccount(Long.MAX_VALUE, change -> {});

  public final long limitBytes;

  /** Hears of each change in what is pinned. It does not block. */
  public final LongConsumer onChange;

  public PinAccount(long limitBytes, LongConsumer onChange) {
    this.limitBytes = limitBytes;
    this.onChange = onChange;
  }
}
