package io.multirail.spark.fetch;

import io.multirail.block.BlockData;
import io.multirail.block.FilePlace;
import org.apache.spark.network.buffer.FileSegmentManagedBuffer;
import org.apache.spark.network.buffer.ManagedBuffer;
import org.apache.spark.network.shuffle.DownloadFile;
import org.apache.spark.network.shuffle.DownloadFileManager;
import org.apache.spark.network.shuffle.DownloadFileWritableChannel;
import org.apache.spark.network.util.MapConfigProvider;
import org.apache.spark.network.util.TransportConf;

/**
 * A shuffle block in one of the engine's spill files, as one of Spark's own downloads: Spark counts
 * it as read to disk, and frees it when its reader ends.
 */
final class SpilledBlock implements DownloadFile {
  static final TransportConf DEFAULTS = new TransportConf("shuffle", MapConfigProvider.EMPTY);

  private final BlockData data;
  private final FilePlace place;

  private SpilledBlock(BlockData data, FilePlace place) {
    this.data = data;
    this.place = place;
  }

  /** Takes over {@code data}. The caller releases the result. */
  static ManagedBuffer handOver(BlockData data, DownloadFileManager reader) {
    FilePlace place = data.inFile().orElse(null);
    if (place == null || !reader.registerTempFileToClean(new SpilledBlock(data, place))) {
      return new FetchedBuffer(data);
    }
    return new FileSegmentManagedBuffer(DEFAULTS, place.file.toFile(), place.offset, data.length());
  }

  @Override
  public boolean delete() {
    data.close();
    return true;
  }

  @Override
  public DownloadFileWritableChannel openForWriting() {
    throw new UnsupportedOperationException("The block is whole");
  }

  @Override
  public String path() {
    return place.file.toString();
  }
}
