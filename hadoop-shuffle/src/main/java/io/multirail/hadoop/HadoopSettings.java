package io.multirail.hadoop;

import io.multirail.config.Keys;
import io.multirail.config.Settings;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.MRJobConfig;

/** The engine's terms, read from a Hadoop configuration. */
public final class HadoopSettings {
  private HadoopSettings() {}

  public static Settings of(Configuration conf) {
    return Settings.parse(Keys.HADOOP_PREFIX, entriesOf(conf));
  }

  public static Map<String, String> entriesOf(Configuration conf) {
    return conf.getValByRegex("(?i)^" + Pattern.quote(Keys.HADOOP_PREFIX));
  }

  /** As long as the stock fetcher waits for a silent NodeManager, connected to it or not. */
  public static Duration peerTimeout(Configuration conf) {
    return Collections.min(
        List.of(readTimeout(conf), timeout(conf, MRJobConfig.SHUFFLE_CONNECT_TIMEOUT)));
  }

  static Duration readTimeout(Configuration conf) {
    return timeout(conf, MRJobConfig.SHUFFLE_READ_TIMEOUT);
  }

  /** To Hadoop, 0 means for ever. */
  private static Duration timeout(Configuration conf, String key) {
    int millis = conf.getInt(key, 180_000);
    return Duration.ofMillis(millis > 0 ? millis : Integer.MAX_VALUE);
  }
}
