package io.multirail.spark.monitor;

import io.multirail.spark.internal.RailsEvent;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerApplicationEnd;
import org.apache.spark.scheduler.SparkListenerEvent;

/**
 * Writes the monitor's records on the thread of Spark's event log. Spark's bus takes no event once
 * the application ends, so it only wakes this, and the last records need no waking.
 */
public final class EventLogWriter extends SparkListener {
  private static final long END_PATIENCE_SECONDS = 5;

  private static final class WakeUp implements SparkListenerEvent {
    @Override
    public boolean logEvent() {
      return false;
    }
  }

  private final Queue<RailsEvent> unwritten = new ConcurrentLinkedQueue<>();
  private final SparkListener log;
  private final Consumer<SparkListenerEvent> bus;
  private final SparkEvents source;

  public EventLogWriter(SparkListener log, Consumer<SparkListenerEvent> bus, SparkEvents source) {
    this.log = log;
    this.bus = bus;
    this.source = source;
  }

  /** Any thread may call it. */
  public void write(RailsEvent record) {
    unwritten.add(record);
    bus.accept(new WakeUp());
  }

  @Override
  public void onOtherEvent(SparkListenerEvent event) {
    for (RailsEvent record; (record = unwritten.poll()) != null; ) {
      log.onOtherEvent(record);
    }
  }

  @Override
  public void onApplicationEnd(SparkListenerApplicationEnd end) {
    source.ended.completeOnTimeout(false, END_PATIENCE_SECONDS, TimeUnit.SECONDS).join();
    onOtherEvent(end);
  }
}
