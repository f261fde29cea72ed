package io.multirail.spark.stock;

import java.util.regex.Pattern;

/** The lines of Spark that lab/check/spark-matrix has passed. */
public final class TestedReleases {
  /** A vendor's build has a suffix. */
  private static final Pattern VERSIONS = Pattern.compile("(3\\.5|4\\.[0-3])\\.\\d+");

  private TestedReleases() {}

  public static boolean include(String sparkVersion) {
    return VERSIONS.matcher(sparkVersion).matches();
  }
}
