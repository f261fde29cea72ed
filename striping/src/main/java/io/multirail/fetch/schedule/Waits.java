package io.multirail.fetch.schedule;

import java.util.concurrent.atomic.LongAdder;

/** For how long a rail's paths were owed a reply, by what held it up. Any thread may add to it. */
public final class Waits {
  public final LongAdder diskNanos = new LongAdder();
  public final LongAdder wireNanos = new LongAdder();
}
