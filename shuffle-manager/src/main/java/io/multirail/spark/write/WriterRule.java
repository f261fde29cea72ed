package io.multirail.spark.write;

import io.multirail.config.WriterKind;
import io.multirail.spark.report.WriterChoice;
import io.multirail.spark.stock.TestedReleases;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkConf;
import org.apache.spark.internal.config.package$;
import org.apache.spark.io.LZ4CompressionCodec;
import org.apache.spark.shuffle.sort.io.LocalDiskShuffleDataIO;
import org.jspecify.annotations.Nullable;

/** Leaves to Spark's writers all that the lean one does not fully handle. Immutable. */
public final class WriterRule {
  /** By name, since an application need not have Spark SQL. */
  private static final String ROW_SERIALIZER = "org.apache.spark.sql.execution.UnsafeRowSerializer";

  private final @Nullable WriterChoice obstacle;
  private final boolean compresses;

  public WriterRule(WriterKind wanted, SparkConf conf, String sparkVersion) {
    obstacle = findObstacle(wanted, conf, sparkVersion);
    compresses = (Boolean) conf.get(package$.MODULE$.SHUFFLE_COMPRESS());
  }

  public boolean mayBeLean() {
    return obstacle == null;
  }

  /**
   * Whether it may be lean, and every shuffle block is then a plain LZ4 stream, whoever wrote it.
   */
  public boolean meansLz4() {
    return mayBeLean() && compresses;
  }

  public WriterChoice choose(ShuffleDependency<?, ?, ?> shuffle) {
    if (obstacle != null) {
      return obstacle;
    }
    if (shuffle.mapSideCombine()) {
      return WriterChoice.COMBINES;
    }
    if (takesRows(shuffle)) {
      return WriterChoice.LEAN_ROWS;
    }
    return shuffle.serializer().supportsRelocationOfSerializedObjects()
        ? WriterChoice.LEAN_RECORDS
        : WriterChoice.OTHER_SERIALIZER;
  }

  /** Unlike {@link #choose} it is free, since it builds no Kryo to ask. */
  public boolean takesRows(ShuffleDependency<?, ?, ?> shuffle) {
    return obstacle == null
        && !shuffle.mapSideCombine()
        && shuffle.serializer().getClass().getName().equals(ROW_SERIALIZER);
  }

  private static @Nullable WriterChoice findObstacle(
      WriterKind wanted, SparkConf conf, String sparkVersion) {
    if (wanted == WriterKind.SPARK) {
      return WriterChoice.TURNED_OFF;
    }
    if (!TestedReleases.include(sparkVersion)) {
      return WriterChoice.UNTESTED_SPARK;
    }
    package$ keys = package$.MODULE$;
    if ((Boolean) conf.get(keys.IO_ENCRYPTION_ENABLED())) {
      return WriterChoice.ENCRYPTED;
    }
    String codec = conf.get(keys.IO_COMPRESSION_CODEC());
    if ((Boolean) conf.get(keys.SHUFFLE_COMPRESS())
        && !codec.equalsIgnoreCase("lz4")
        && !codec.equals(LZ4CompressionCodec.class.getName())) {
      return WriterChoice.OTHER_CODEC;
    }
    boolean onLocalDisks =
        conf.get(keys.SHUFFLE_IO_PLUGIN_CLASS()).equals(LocalDiskShuffleDataIO.class.getName());
    return onLocalDisks ? null : WriterChoice.OTHER_STORAGE;
  }
}
