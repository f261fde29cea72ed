package io.multirail.spark.jobs;

import java.util.concurrent.locks.LockSupport;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerApplicationEnd;

/** Another party's listener, which holds up Spark's shared queue at the application's end. */
public final class SlowListener extends SparkListener {
  @Override
  public void onApplicationEnd(SparkListenerApplicationEnd end) {
    LockSupport.parkNanos(1_500_000_000);
  }
}
