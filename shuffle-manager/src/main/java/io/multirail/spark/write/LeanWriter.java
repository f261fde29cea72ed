package io.multirail.spark.write;

import io.multirail.spark.report.WriterChoice;
import java.io.IOException;
import java.util.Arrays;
import org.apache.spark.Partitioner;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.internal.config.package$;
import org.apache.spark.scheduler.MapStatus;
import org.apache.spark.shuffle.BaseShuffleHandle;
import org.apache.spark.shuffle.IndexShuffleBlockResolver;
import org.apache.spark.shuffle.ShuffleWriteMetricsReporter;
import org.apache.spark.shuffle.ShuffleWriter;
import org.apache.spark.shuffle.sort.SerializedShuffleHandle;
import org.apache.spark.storage.BlockManager;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.Product2;
import scala.collection.Iterator;

/**
 * Appends each record to a buffer of its partition, compresses full buffers, and writes one file
 * once. It needs neither a file for each partition nor a sort, and records keep their order.
 * However {@link #write} ends, it holds no memory and no temporary file afterwards.
 */
public final class LeanWriter<K, V> extends ShuffleWriter<K, V> {
  /** Spark's UI shows the count while a task runs. */
  private static final int RECORDS_PER_COUNT = 1 << 10;

  private final BaseShuffleHandle<K, V, ?> handle;
  private final WriterChoice choice;
  private final long mapId;
  private final TaskContext task;
  private final ShuffleWriteMetricsReporter metrics;
  private final IndexShuffleBlockResolver resolver;
  private final FileFormat format;
  private final BlockManager blocks = SparkEnv.get().blockManager();
  private long[] lengths = new long[0];
  private @Nullable MapStatus status;

  public LeanWriter(
      BaseShuffleHandle<K, V, ?> handle,
      WriterChoice choice,
      long mapId,
      TaskContext task,
      ShuffleWriteMetricsReporter metrics,
      IndexShuffleBlockResolver resolver,
      FileFormat format) {
    this.handle = handle;
    this.choice = choice;
    this.mapId = mapId;
    this.task = task;
    this.metrics = metrics;
    this.resolver = resolver;
    this.format = format;
  }

  @Override
  public void write(Iterator<Product2<K, V>> records) throws IOException {
    ShuffleDependency<K, V, ?> shuffle = handle.dependency();
    int partitions = shuffle.partitioner().numPartitions();
    Packer packer = new Packer(format);
    try (HeldOutput output =
        new HeldOutput(
            task,
            partitions,
            packer,
            () -> blocks.diskBlockManager().createTempShuffleBlock()._2())) {
      RowChecksums sums = new RowChecksums(shuffle);
      try (RecordEncoder encoder =
          choice == WriterChoice.LEAN_ROWS
              ? new RowEncoder(shuffle.serializer(), output.buffers)
              : RecordEncoder.of(shuffle.serializer(), output.buffers)) {
        take(records, encoder, sums, output);
      }
      long startNanos = System.nanoTime();
      try (MapFile file =
          new MapFile(format, resolver, handle.shuffleId(), mapId, partitions, packer.endMark)) {
        output.writeTo(file);
        lengths = file.commit();
      }
      metrics.incWriteTime(output.writeNanos() + System.nanoTime() - startNanos);
      metrics.incBytesWritten(Arrays.stream(lengths).sum());
      status = sums.statusOf(blocks.shuffleServerId(), lengths, mapId);
    } catch (ReflectiveOperationException e) {
      throw new IOException(
          "This Spark does not fit the lean writer; set spark.shuffle.multirail.writer=spark", e);
    }
  }

  @Override
  public Option<MapStatus> stop(boolean success) {
    return Option.apply(success ? status : null);
  }

  @Override
  public long[] getPartitionLengths() {
    return lengths;
  }

  private void take(
      Iterator<Product2<K, V>> records, RecordEncoder encoder, RowChecksums sums, HeldOutput output)
      throws IOException {
    Partitioner partitioner = handle.dependency().partitioner();
    // Spark forces spills only on the writers that sort.
    int spillAfter =
        handle instanceof SerializedShuffleHandle
            ? (Integer)
                SparkEnv.get()
                    .conf()
                    .get(package$.MODULE$.SHUFFLE_SPILL_NUM_ELEMENTS_FORCE_SPILL_THRESHOLD())
            : Integer.MAX_VALUE;
    int uncounted = 0;
    for (int held = 0; records.hasNext(); held++) {
      Product2<K, V> record = records.next();
      if (held >= spillAfter) {
        output.spillAll();
        held = 0;
      }
      int partition = partitioner.getPartition(record._1());
      encoder.write(partition, record._1(), record._2());
      sums.update(partition, record._1(), record._2());
      if (++uncounted == RECORDS_PER_COUNT) {
        metrics.incRecordsWritten(uncounted);
        uncounted = 0;
      }
    }
    metrics.incRecordsWritten(uncounted);
  }
}
