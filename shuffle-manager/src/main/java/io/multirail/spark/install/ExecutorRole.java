package io.multirail.spark.install;

import io.multirail.spark.registry.DriverLink;
import org.apache.spark.SparkEnv;

/** An executor opens its rails, and shows their counters among its own metrics. */
final class ExecutorRole implements Role {
  private final ProcessRails rails;

  ExecutorRole(ProcessRails rails) {
    this.rails = rails;
  }

  @Override
  public void start(SparkEnv env) throws InterruptedException {
    rails.open(env, () -> DriverLink.connect(env));
    env.metricsSystem().registerSource(rails.metrics(env));
    rails.keepReporting();
  }
}
