package io.multirail.spark.upload;

import io.multirail.block.BlockData;
import io.multirail.spark.fetch.StoredForms;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.InvocationTargetException;
import java.nio.ByteBuffer;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.spark.SparkEnv;
import org.apache.spark.internal.config.package$;
import org.apache.spark.network.buffer.ManagedBuffer;
import org.apache.spark.network.client.StreamCallbackWithID;
import org.apache.spark.security.CryptoStreamUtils;
import scala.Option;

/** Stores an upload by the calls that Spark's own server makes. */
final class SparkStore implements Store {
  private static final int CHUNK_BYTES = 128 << 10;

  private final SparkEnv env;
  private final Option<byte[]> key;
  private final long maxBytesInOneArray;

  SparkStore(SparkEnv env) {
    this.env = env;
    key = env.securityManager().getIOEncryptionKey();
    maxBytesInOneArray =
        (Long) env.conf().get(package$.MODULE$.MAX_REMOTE_BLOCK_SIZE_FETCH_TO_MEM());
  }

  @Override
  public long put(Upload upload, OfferedBytes bytes) throws Exception {
    // Spark keeps that array, or its objects. A file on the way would need a disk that it does not.
    return upload.level.useMemory() && !upload.id.isShuffle() && bytes.length <= maxBytesInOneArray
        ? putArray(upload, bytes)
        : putStream(upload, bytes);
  }

  private long putArray(Upload upload, OfferedBytes bytes) throws Exception {
    try (BlockData data = bytes.whole()) {
      ManagedBuffer plain = new StoredForms(env.conf(), key).onHeap(data);
      long size = plain.size();
      if (!(Boolean) call("putBlockData", upload, upload.id, plain, upload.level, upload.type)) {
        throw new IOException("it has no room for " + upload.id);
      }
      return size;
    }
  }

  private long putStream(Upload upload, OfferedBytes bytes) throws Exception {
    StreamCallbackWithID file =
        (StreamCallbackWithID)
            call("putBlockDataAsStream", upload, upload.id, upload.level, upload.type);
    String name = file.getID();
    // Spark encrypts a stored block itself, and takes a shuffle's files as they are.
    try (bytes;
        InputStream in =
            key.isEmpty() || upload.id.isShuffle()
                ? bytes
                : CryptoStreamUtils.createCryptoInputStream(bytes, env.conf(), key.get())) {
      byte[] chunk = new byte[(int) Math.min(CHUNK_BYTES, bytes.length + 1)];
      long size = 0;
      for (int count; (count = in.readNBytes(chunk, 0, chunk.length)) > 0; size += count) {
        file.onData(name, ByteBuffer.wrap(chunk, 0, count));
      }
      file.onComplete(name);
      return size;
    } catch (Throwable e) {
      file.onFailure(name, e);
      throw e;
    }
  }

  /** By name, since Spark 4.3 adds arguments. */
  private Object call(String method, Upload upload, Object... common) throws Exception {
    try {
      return MethodUtils.invokeMethod(
          env.blockManager(),
          method,
          Stream.concat(Stream.of(common), upload.more.stream()).toArray());
    } catch (InvocationTargetException e) {
      return ExceptionUtils.rethrow(e.getCause());
    }
  }
}
