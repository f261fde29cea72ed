package io.multirail.spark.fetch;

import io.multirail.block.BlockData;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import org.apache.spark.SparkConf;
import org.apache.spark.network.buffer.FileSegmentManagedBuffer;
import org.apache.spark.network.buffer.ManagedBuffer;
import org.apache.spark.network.buffer.NioManagedBuffer;
import org.apache.spark.network.shuffle.DownloadFile;
import org.apache.spark.network.shuffle.DownloadFileManager;
import org.apache.spark.network.shuffle.SimpleDownloadFile;
import org.apache.spark.security.CryptoStreamUtils;
import org.apache.spark.storage.EncryptedBlockData;
import org.apache.spark.storage.EncryptedManagedBuffer;
import scala.Option;

/** Hands a fetched block to Spark where it has landed, so that it never takes its room twice. */
public final class StoredForms {
  private final SparkConf conf;
  private final Option<byte[]> key;

  /** {@code key} is that of {@code spark.io.encryption}, under which blocks arrive encrypted. */
  public StoredForms(SparkConf conf, Option<byte[]> key) {
    this.conf = conf;
    this.key = key;
  }

  public ManagedBuffer onHeap(BlockData data) throws IOException {
    ByteBuffer bytes = data.onHeap().orElseThrow();
    if (key.isDefined()) {
      // In place: the stream has always read further than it has written.
      try (InputStream in =
          CryptoStreamUtils.createCryptoInputStream(data.openStream(), conf, key.get())) {
        bytes.limit(in.readNBytes(bytes.array(), bytes.arrayOffset(), bytes.remaining()));
      }
    }
    return new NioManagedBuffer(bytes);
  }

  /** The spill file holds this block alone, as one of Spark's downloads would, and becomes one. */
  ManagedBuffer inFile(BlockData data, DownloadFileManager files) throws IOException {
    if (data.length() == 0) {
      return new NioManagedBuffer(ByteBuffer.allocate(0));
    }
    Path spill = data.inFile().orElseThrow().file;
    File file = Files.move(spill, spill.resolveSibling("temp_local_" + UUID.randomUUID())).toFile();
    DownloadFile download = new SimpleDownloadFile(file, SpilledBlock.DEFAULTS);
    if (!files.registerTempFileToClean(download)) {
      download.delete();
      throw new IOException("Spark no longer wants " + file);
    }
    return key.isEmpty()
        ? new FileSegmentManagedBuffer(SpilledBlock.DEFAULTS, file, 0, data.length())
        : new EncryptedManagedBuffer(
            new EncryptedBlockData(
                file, data.length() - CryptoStreamUtils.IV_LENGTH_IN_BYTES(), conf, key.get()));
  }
}
