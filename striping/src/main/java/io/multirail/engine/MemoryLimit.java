package io.multirail.engine;

import com.sun.management.HotSpotDiagnosticMXBean;
import io.multirail.config.Keys;
import io.multirail.config.Settings;
import io.multirail.memory.PagePool;
import java.lang.management.ManagementFactory;

/** Works out {@code maxMemory}, and divides it. */
final class MemoryLimit {
  private static final int SERVING_PART = 8;
  private static final long SERVING_BYTES_PER_CORE = 8 << 20;
  private static final int HEAP_PART = 8;

  /** Half of Spark's least memory overhead. */
  private static final long USUAL_SPARE_BYTES = 192L << 20;

  private final long spareBytes;

  /** Unless a setting states the size of either, pages and pinned memory share what is spare. */
  private final boolean shared;

  private final long directBytes;
  private final long heapBytes;

  /** {@code spareDirectBytes} is as {@link EngineBuilder#directMemory} has it. */
  MemoryLimit(Settings settings, long spareDirectBytes) {
    long stated = settings.get(Keys.MAX_MEMORY);
    spareBytes = spareDirectBytes == 0 ? USUAL_SPARE_BYTES : spareDirectBytes;
    shared = stated == 0 && settings.get(Keys.RDMA_MAX_PINNED) == 0;
    long heap = Runtime.getRuntime().maxMemory();
    if (stated > 0) {
      directBytes = spareDirectBytes == 0 ? 0 : stated;
      heapBytes = stated - directBytes;
    } else {
      // Half of the JVM's limit, since the host program has its own uses for it.
      long allowed = jvmsDirectLimit(heap) / 2;
      directBytes = Math.min(allowed, spareDirectBytes);
      heapBytes = Math.min(allowed - directBytes, heap / HEAP_PART);
    }
  }

  PagePool forServing(boolean serves) {
    return new PagePool(servingBytes(serves), 0);
  }

  PagePool forFetching(boolean serves) {
    return new PagePool(
        directBytes - servingBytes(serves),
        heapBytes,
        shared ? pinnedBytes(serves) : Long.MAX_VALUE);
  }

  /** What RDMA rails may pin, unless {@code rdma.maxPinned} is stated. */
  long pinnedBytes(boolean serves) {
    return spareBytes - servingBytes(serves);
  }

  private long servingBytes(boolean serves) {
    long enough = SERVING_BYTES_PER_CORE * Runtime.getRuntime().availableProcessors();
    return serves ? Math.min(directBytes / SERVING_PART, enough) : 0;
  }

  private static long jvmsDirectLimit(long heapBytes) {
    HotSpotDiagnosticMXBean jvm =
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
    long stated = Long.parseLong(jvm.getVMOption("MaxDirectMemorySize").getValue());
    return stated > 0 ? stated : heapBytes;
  }
}
