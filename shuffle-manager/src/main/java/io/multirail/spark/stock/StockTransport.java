package io.multirail.spark.stock;

import java.time.Duration;
import org.apache.spark.network.util.TransportConf;

/** What the settings of Spark's own shuffle transport mean for the engine. Needs no Spark core. */
public final class StockTransport {
  private StockTransport() {}

  /** How long Spark lets a connected peer be silent. */
  public static Duration connectionTimeout(TransportConf stock) {
    return timeout(stock.connectionTimeoutMs());
  }

  /** To Spark, no more than 0 means for ever. */
  public static Duration timeout(long millis) {
    return Duration.ofMillis(millis > 0 ? millis : Integer.MAX_VALUE);
  }

  /** Spark obeys one of the two, by whether its allocators are shared; either states the wish. */
  public static boolean allowsDirectMemory(TransportConf stock) {
    return isOn(stock, "spark.shuffle.io.preferDirectBufs")
        && isOn(stock, "spark.network.io.preferDirectBufs");
  }

  private static boolean isOn(TransportConf stock, String key) {
    return Boolean.parseBoolean(stock.get(key, "true").trim());
  }
}
