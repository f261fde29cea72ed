package io.multirail.spark.install;

import org.apache.spark.SparkEnv;

/** What the plugin does in one Spark process: the driver's part, or an executor's. */
interface Role {
  /** Called once, on the start-up thread, which is interrupted when Spark stops. */
  void start(SparkEnv env) throws InterruptedException;

  default void stop() {}
}
