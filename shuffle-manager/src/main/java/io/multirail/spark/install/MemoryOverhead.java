package io.multirail.spark.install;

import org.apache.spark.SparkConf;
import org.apache.spark.network.util.JavaUtils;

/** What Spark asks a cluster manager for beyond a process's heap. */
final class MemoryOverhead {
  private static final String DEFAULT_FACTOR = "0.1";
  private static final String DEFAULT_MINIMUM = "384m";

  private MemoryOverhead() {}

  static long bytes(SparkConf conf, String sparkVersion, boolean isDriver) {
    String prefix = isDriver ? "spark.driver." : "spark.executor.";
    if (conf.contains(prefix + "memoryOverhead")) {
      return conf.getSizeAsMb(prefix + "memoryOverhead") << 20;
    }
    String minimum =
        sparkVersion.startsWith("3.")
            ? DEFAULT_MINIMUM
            : conf.get(prefix + "minMemoryOverhead", DEFAULT_MINIMUM);
    long share = (long) (factor(conf, prefix) * conf.getSizeAsMb(prefix + "memory", "1g"));
    return Math.max(share, JavaUtils.byteStringAsMb(minimum)) << 20;
  }

  private static double factor(SparkConf conf, String prefix) {
    String otherwise =
        conf.get("spark.master", "").startsWith("k8s")
            ? conf.get("spark.kubernetes.memoryOverheadFactor", DEFAULT_FACTOR)
            : DEFAULT_FACTOR;
    return Double.parseDouble(conf.get(prefix + "memoryOverheadFactor", otherwise));
  }
}
