package io.multirail.lab.tez;

import org.apache.hadoop.io.BytesWritable;
import org.apache.tez.runtime.api.ProcessorContext;
import org.apache.tez.runtime.library.api.KeyValuesReader;
import org.apache.tez.runtime.library.processor.SimpleProcessor;

/** Fails unless its keys are in order. It gives the sum of its records' checksums as a counter. */
public final class SortedReader extends SimpleProcessor {
  public SortedReader(ProcessorContext context) {
    super(context);
  }

  @Override
  public void run() throws Exception {
    KeyValuesReader in = (KeyValuesReader) getInputs().values().iterator().next().getReader();
    BytesWritable last = new BytesWritable();
    long sum = 0;
    while (in.next()) {
      BytesWritable key = (BytesWritable) in.getCurrentKey();
      if (key.compareTo(last) < 0) {
        throw new IllegalStateException("Wrong result: the keys are out of order");
      }
      last.set(key);
      for (Object value : in.getCurrentValues()) {
        sum += Records.checksum(last, (BytesWritable) value);
      }
    }
    getContext().getCounters().findCounter(Graphs.GROUP, Graphs.SUM).increment(sum);
  }
}
