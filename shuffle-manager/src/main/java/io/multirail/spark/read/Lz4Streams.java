package io.multirail.spark.read;

import io.multirail.spark.fetch.FinalFields;
import java.io.InputStream;
import java.lang.reflect.Field;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.spark.SparkConf;
import org.apache.spark.serializer.JavaSerializer;
import org.apache.spark.serializer.SerializerManager;
import org.apache.spark.shuffle.BlockStoreShuffleReader;
import org.apache.spark.shuffle.ShuffleReader;
import org.apache.spark.storage.BlockId;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What Spark's reader asks for each block's stream, where shuffles are in LZ4 and not encrypted.
 */
public final class Lz4Streams extends SerializerManager {
  private static final Logger LOG = LoggerFactory.getLogger(Lz4Streams.class);
  private static final Field STREAMS =
      FieldUtils.getDeclaredField(BlockStoreShuffleReader.class, "serializerManager", true);

  private volatile boolean refused;

  public Lz4Streams(SparkConf conf) {
    super(new JavaSerializer(conf), conf);
  }

  /** Before it reads. */
  public void putInto(ShuffleReader<?, ?> sparks) {
    try {
      if (!refused) {
        FinalFields.set(STREAMS, sparks, this);
      }
    } catch (ReflectiveOperationException | RuntimeException e) {
      refused = true;
      LOG.info(
          "Spark's own codec reads the shuffles, since this JVM refuses another: {}", e.toString());
    }
  }

  @Override
  public InputStream wrapStream(BlockId block, InputStream in) {
    return new Lz4Input(in);
  }
}
