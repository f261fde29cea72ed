package io.multirail.spark.read;

import io.multirail.spark.fetch.FinalFields;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.serializer.DeserializationStream;
import org.apache.spark.serializer.SerializationStream;
import org.apache.spark.serializer.Serializer;
import org.apache.spark.serializer.SerializerInstance;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.Tuple2;
import scala.collection.Iterator;
import scala.collection.JavaConverters;
import scala.reflect.ClassTag;

/**
 * Stands in for SQL's serializer in a reading task. It gives each block as one record, for {@link
 * RowReader}. Spark's reader keeps all the rest: fetching, its metrics, and what it does about
 * corruption.
 */
public final class RowSerializer extends Serializer {
  private static final Logger LOG = LoggerFactory.getLogger(RowSerializer.class);
  private static final Field SERIALIZER =
      FieldUtils.getDeclaredField(ShuffleDependency.class, "serializer", true);

  private static volatile boolean refused;

  private final Serializer sparks;
  private final int fields;

  private RowSerializer(Serializer sparks) throws IllegalAccessException {
    this.sparks = sparks;
    fields = (Integer) FieldUtils.readDeclaredField(sparks, "numFields", true);
  }

  /** Each task has its own copy of a shuffle's description, so only this task is changed. */
  public static void putInto(ShuffleDependency<?, ?, ?> shuffleOfRows) {
    try {
      if (!refused
          && shuffleOfRows.aggregator().isEmpty()
          && shuffleOfRows.keyOrdering().isEmpty()) {
        FinalFields.set(SERIALIZER, shuffleOfRows, new RowSerializer(shuffleOfRows.serializer()));
      }
    } catch (ReflectiveOperationException | RuntimeException e) {
      refused = true;
      LOG.info(
          "Spark's own decoder reads SQL's rows, since this JVM refuses another: {}", e.toString());
    }
  }

  @Override
  public boolean supportsRelocationOfSerializedObjects() {
    return true;
  }

  @Override
  public SerializerInstance newInstance() {
    SerializerInstance rest = sparks.newInstance();
    return new SerializerInstance() {
      @Override
      public DeserializationStream deserializeStream(InputStream in) {
        return new Block(in);
      }

      @Override
      public SerializationStream serializeStream(OutputStream out) {
        return rest.serializeStream(out);
      }

      @Override
      public <T> ByteBuffer serialize(T value, ClassTag<T> type) {
        return rest.serialize(value, type);
      }

      @Override
      public <T> T deserialize(ByteBuffer bytes, ClassTag<T> type) {
        return rest.deserialize(bytes, type);
      }

      @Override
      public <T> T deserialize(ByteBuffer bytes, ClassLoader loader, ClassTag<T> type) {
        return rest.deserialize(bytes, loader, type);
      }
    };
  }

  /** Spark's reader takes only its iterator. */
  private final class Block extends DeserializationStream {
    private final InputStream in;

    Block(InputStream in) {
      this.in = in;
    }

    @Override
    public Iterator<Tuple2<Object, Object>> asKeyValueIterator() {
      RowDecoder rows = new RowDecoder(in, fields);
      List<Tuple2<Object, Object>> whole =
          rows.hasNext() ? List.of(new Tuple2<>(0, rows)) : List.of();
      return JavaConverters.asScalaIterator(whole.iterator());
    }

    @Override
    public <T> T readObject(ClassTag<T> type) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void close() {
      try {
        in.close();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
