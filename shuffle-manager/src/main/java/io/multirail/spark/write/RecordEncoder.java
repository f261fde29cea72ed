package io.multirail.spark.write;

import java.io.Closeable;
import java.io.IOException;
import org.apache.spark.serializer.SerializationStream;
import org.apache.spark.serializer.Serializer;
import scala.reflect.ClassTag;
import scala.reflect.ClassTag$;

/** Puts records into their partitions' buffers, as the shuffle's serializer would write them. */
interface RecordEncoder extends Closeable {
  void write(int partition, Object key, Object value) throws IOException;

  /** For a serializer that can relocate records: one stream then serves all partitions. */
  static RecordEncoder of(Serializer serializer, PartitionBuffers buffers) {
    SerializationStream stream = serializer.newInstance().serializeStream(buffers);
    ClassTag<Object> any = ClassTag$.MODULE$.Object();
    return new RecordEncoder() {
      @Override
      public void write(int partition, Object key, Object value) {
        buffers.select(partition);
        stream.writeKey(key, any);
        stream.writeValue(value, any);
        stream.flush();
      }

      @Override
      public void close() {
        stream.close();
      }
    };
  }
}
