package io.multirail.spark.write;

import java.io.BufferedOutputStream;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.zip.Checksum;
import org.apache.spark.shuffle.IndexShuffleBlockResolver;
import org.jspecify.annotations.Nullable;

/**
 * A map's data file, from its first byte to Spark's commit. Unless committed, closing deletes it.
 */
final class MapFile extends OutputStream {
  private static final int BUFFER_BYTES = 64 << 10;

  private final IndexShuffleBlockResolver resolver;
  private final int shuffleId;
  private final long mapId;
  private final byte[] endMark;
  private final long[] lengths;
  private final long[] checksums;
  private final @Nullable Checksum checksum;
  private final File path;
  private final FileOutputStream file;
  private final OutputStream out;
  private long partitionBytes;
  private boolean committed;

  MapFile(
      FileFormat format,
      IndexShuffleBlockResolver resolver,
      int shuffleId,
      long mapId,
      int partitions,
      byte[] endMark)
      throws IOException {
    this.resolver = resolver;
    this.shuffleId = shuffleId;
    this.mapId = mapId;
    this.endMark = endMark;
    checksum = format.newChecksum();
    lengths = new long[partitions];
    checksums = new long[checksum == null ? 0 : partitions];
    path = resolver.createTempFile(resolver.getDataFile(shuffleId, mapId));
    file = new FileOutputStream(path);
    out = new BufferedOutputStream(file, BUFFER_BYTES);
  }

  @Override
  public void write(int oneByte) throws IOException {
    write(new byte[] {(byte) oneByte});
  }

  @Override
  public void write(byte[] bytes, int offset, int count) throws IOException {
    out.write(bytes, offset, count);
    partitionBytes += count;
    if (checksum != null) {
      checksum.update(bytes, offset, count);
    }
  }

  void endPartition(int partition) throws IOException {
    if (partitionBytes > 0) {
      write(endMark);
    }
    lengths[partition] = partitionBytes;
    partitionBytes = 0;
    if (checksum != null) {
      checksums[partition] = checksum.getValue();
      checksum.reset();
    }
  }

  /**
   * Returns the partitions' lengths, which are those of an earlier attempt if Spark kept its file.
   */
  long[] commit() throws IOException {
    out.close();
    resolver.writeMetadataFileAndCommit(shuffleId, mapId, lengths, checksums, path);
    committed = true;
    return lengths;
  }

  @Override
  public void close() throws IOException {
    try (file) {
      if (!committed) {
        Files.deleteIfExists(path.toPath());
      }
    }
  }
}
