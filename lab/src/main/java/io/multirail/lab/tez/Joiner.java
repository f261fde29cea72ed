package io.multirail.lab.tez;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.apache.hadoop.io.BytesWritable;
import org.apache.tez.runtime.api.ProcessorContext;
import org.apache.tez.runtime.library.api.KeyValueReader;
import org.apache.tez.runtime.library.processor.SimpleProcessor;

/** A hash join of two unordered inputs. It gives a sum over the pairs as a counter. */
public final class Joiner extends SimpleProcessor {
  public Joiner(ProcessorContext context) {
    super(context);
  }

  @Override
  public void run() throws Exception {
    Map<BytesWritable, Long> left = new HashMap<>();
    for (KeyValueReader in = readerOf(Graphs.LEFT); in.next(); ) {
      BytesWritable key = (BytesWritable) in.getCurrentKey();
      left.put(
          new BytesWritable(key.copyBytes()),
          Records.checksum(key, (BytesWritable) in.getCurrentValue()));
    }
    long sum = 0;
    for (KeyValueReader in = readerOf(Graphs.RIGHT); in.next(); ) {
      BytesWritable key = (BytesWritable) in.getCurrentKey();
      sum +=
          Objects.requireNonNull(left.remove(key))
              ^ Records.checksum(key, (BytesWritable) in.getCurrentValue());
    }
    getContext().getCounters().findCounter(Graphs.GROUP, Graphs.SUM).increment(sum);
  }

  private KeyValueReader readerOf(String vertex) throws Exception {
    return (KeyValueReader) Objects.requireNonNull(getInputs().get(vertex)).getReader();
  }
}
