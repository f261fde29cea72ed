package io.multirail.spark.ui;

import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import org.apache.spark.util.Utils;
import scala.xml.Utility;

/** Builds markup. Only literals go to {@link #markup}; all else passes through {@link #text}. */
final class Html {
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("yyyy/MM/dd HH:mm:ss", Locale.ROOT)
          .withZone(ZoneId.systemDefault());

  private final StringBuilder out = new StringBuilder();

  static String bytes(long count) {
    return Utils.bytesToString(count);
  }

  static String percent(double share) {
    return String.format(Locale.ROOT, "%.1f%%", 100 * share);
  }

  /** As Spark's own pages write it. */
  static String time(long millis) {
    return TIME.format(Instant.ofEpochMilli(millis));
  }

  static String speed(double mbps) {
    double value = mbps < 1000 ? mbps : mbps / 1000;
    return String.format(
        Locale.ROOT, value < 100 ? "%.1f %s" : "%.0f %s", value, mbps < 1000 ? "Mbit/s" : "Gbit/s");
  }

  /** Its text is markup already. */
  Html add(Html part) {
    return markup(part.toString());
  }

  Html markup(String literal) {
    out.append(literal);
    return this;
  }

  /** Safe between tags, and in an attribute within double quotes. */
  Html text(Object value) {
    return markup(Utility.escape(value.toString()));
  }

  Html element(String tag, Object text) {
    return markup("<" + tag + ">").text(text).markup("</" + tag + ">");
  }

  @Override
  public String toString() {
    return out.toString();
  }
}
