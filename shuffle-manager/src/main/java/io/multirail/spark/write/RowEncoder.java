package io.multirail.spark.write;

import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.spark.serializer.Serializer;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;

/** Writes what Spark SQL's serializer does, a length and the row, without its three streams. */
final class RowEncoder implements RecordEncoder {
  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);

  private final PartitionBuffers buffers;
  private final byte[] scratch = new byte[4 << 10];

  /** Adaptive execution plans by it. */
  private final @Nullable SQLMetric dataSize;

  private long rowBytes;

  RowEncoder(Serializer serializer, PartitionBuffers buffers) throws IOException {
    this.buffers = buffers;
    try {
      dataSize = (SQLMetric) FieldUtils.readDeclaredField(serializer, "dataSize", true);
    } catch (IllegalAccessException e) {
      throw new IOException(e);
    }
  }

  @Override
  public void write(int partition, Object key, Object value) throws IOException {
    UnsafeRow row = (UnsafeRow) value;
    int size = row.getSizeInBytes();
    rowBytes += size;
    byte[] buffer = buffers.select(partition);
    int at = buffers.claim(Integer.BYTES + size);
    if (at >= 0) {
      INTS.set(buffer, at, size);
      row.writeToMemory(buffer, (long) Platform.BYTE_ARRAY_OFFSET + at + Integer.BYTES);
    } else {
      INTS.set(scratch, 0, size);
      buffers.write(scratch, 0, Integer.BYTES);
      row.writeToStream(buffers, scratch);
    }
  }

  @Override
  public void close() {
    if (dataSize != null && rowBytes > 0) {
      dataSize.add(rowBytes);
    }
  }
}
