package io.multirail.hadoop;

import io.multirail.config.Keys;
import io.multirail.config.Settings;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.TaskType;

/** A reducer's memory outside the heap. YARN kills a container that outgrows what it asked for. */
public final class ReducerMemory {
  private static final long MIN_READ_AHEAD_BYTES = 16L << 20;
  private static final long MAX_READ_AHEAD_BYTES = 256L << 20;

  private final long statedBytes;
  private final long beyondHeapBytes;

  ReducerMemory(JobConf conf, Settings settings, long heapBytes) {
    this(settings, ((long) conf.getMemoryRequired(TaskType.REDUCE) << 20) - heapBytes);
  }

  public ReducerMemory(Settings settings, long beyondHeapBytes) {
    statedBytes = settings.get(Keys.MAX_MEMORY);
    this.beyondHeapBytes = beyondHeapBytes;
  }

  /** The other half is the JVM's own. Never 0, which would overrule a stated {@code maxMemory}. */
  public long directBytes() {
    return Math.max(MIN_READ_AHEAD_BYTES, beyondHeapBytes / 2);
  }

  public long readAheadBytes() {
    if (statedBytes > 0) {
      return statedBytes - statedBytes / 4; // The rest is for the rounding to pages.
    }
    return Math.max(MIN_READ_AHEAD_BYTES, Math.min(MAX_READ_AHEAD_BYTES, beyondHeapBytes / 8));
  }
}
