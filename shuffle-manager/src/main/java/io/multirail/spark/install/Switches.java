package io.multirail.spark.install;

import org.apache.spark.SparkConf;

/** Reads Spark's boolean settings as Spark does: {@code SparkConf.getBoolean} rejects spaces. */
final class Switches {
  private Switches() {}

  static boolean isOn(SparkConf conf, String key) {
    return Boolean.parseBoolean(conf.get(key, "false").trim());
  }
}
