package io.multirail.lab.peers;

import static java.util.stream.Collectors.toMap;

import io.multirail.config.Keys;
import io.multirail.config.Settings;
import java.util.Map;
import org.apache.spark.network.util.MapConfigProvider;
import org.apache.spark.network.util.NettyUtils;
import org.apache.spark.network.util.TransportConf;

/** The contenders' settings, which are the same at both ends. */
final class Confs {
  private Confs() {}

  /** The defaults, with the thread counts that Spark's core gives its transport. */
  static TransportConf stock() {
    String threads = Integer.toString(NettyUtils.defaultNumThreads(0));
    return new TransportConf(
        "shuffle",
        new MapConfigProvider(
            Map.of(
                "spark.shuffle.io.serverThreads", threads,
                "spark.shuffle.io.clientThreads", threads)));
  }

  /** The defaults, unless a system property states a setting by its name in Spark. */
  static Settings rails() {
    return Settings.parse(
        Keys.SPARK_PREFIX,
        System.getProperties().stringPropertyNames().stream()
            .collect(toMap(key -> key, System::getProperty)));
  }
}
