package io.multirail.spark.read;

import org.apache.spark.TaskContext;
import org.apache.spark.shuffle.ShuffleReadMetricsReporter;
import org.apache.spark.shuffle.ShuffleReader;
import org.jspecify.annotations.Nullable;
import scala.Product2;
import scala.collection.AbstractIterator;
import scala.collection.Iterator;

/**
 * Spark's reader passes each record through five iterators. Under {@link RowSerializer} its records
 * are whole blocks, so only they pay for that, and this takes their rows out.
 */
public final class RowReader<K, C> implements ShuffleReader<K, C> {
  private final ShuffleReader<K, C> blocks;
  private final TaskContext task;
  private final ShuffleReadMetricsReporter metrics;

  public RowReader(
      ShuffleReader<K, C> blocks, TaskContext task, ShuffleReadMetricsReporter metrics) {
    this.blocks = blocks;
    this.task = task;
    this.metrics = metrics;
  }

  @Override
  public Iterator<Product2<K, C>> read() {
    return new Rows(blocks.read());
  }

  private final class Rows extends AbstractIterator<Product2<K, C>> {
    private final Iterator<Product2<K, C>> unread;
    private @Nullable RowDecoder block;

    Rows(Iterator<Product2<K, C>> unread) {
      this.unread = unread;
    }

    @Override
    public boolean hasNext() {
      task.killTaskIfInterrupted();
      return (block != null && block.hasNext()) || unread.hasNext();
    }

    @Override
    @SuppressWarnings("unchecked") // SQL's keys and rows.
    public Product2<K, C> next() {
      if (block == null || !block.hasNext()) {
        // Spark counts the block as a record, which stands for its first row.
        block = (RowDecoder) unread.next()._2();
      } else {
        metrics.incRecordsRead(1);
      }
      return (Product2<K, C>) block.next();
    }
  }
}
