package io.multirail.spark.write;

import java.util.zip.Checksum;
import org.apache.spark.SparkConf;
import org.apache.spark.internal.config.package$;
import org.apache.spark.network.shuffle.checksum.ShuffleChecksumHelper;
import org.jspecify.annotations.Nullable;

/**
 * What Spark's settings say of a map's files. A process reads them once, since Spark parses a
 * setting anew each time. Immutable.
 */
public final class FileFormat {
  final boolean compressed;

  /** The most bytes of a partition that are packed at once. */
  final int pieceBytes;

  private final @Nullable String checksumAlgorithm;

  public FileFormat(SparkConf conf) {
    package$ keys = package$.MODULE$;
    compressed = (Boolean) conf.get(keys.SHUFFLE_COMPRESS());
    pieceBytes =
        compressed
            ? ((Long) conf.get(keys.IO_COMPRESSION_LZ4_BLOCKSIZE())).intValue()
            : Slabs.BYTES;
    checksumAlgorithm =
        (Boolean) conf.get(keys.SHUFFLE_CHECKSUM_ENABLED())
            ? conf.get(keys.SHUFFLE_CHECKSUM_ALGORITHM())
            : null;
  }

  /** Null if checksums are off. */
  @Nullable Checksum newChecksum() {
    return checksumAlgorithm == null
        ? null
        : ShuffleChecksumHelper.getChecksumByAlgorithm(checksumAlgorithm);
  }
}
