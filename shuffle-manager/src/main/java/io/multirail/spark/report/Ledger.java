package io.multirail.spark.report;

import io.multirail.rail.Cause;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Counts what a process fetches, what it leaves to Spark's own transfer, and who writes its maps.
 * Thread-safe.
 */
public final class Ledger {
  private static final Logger LOG = LoggerFactory.getLogger(Ledger.class);

  private final Map<BlockKind, Long> bytesByKind = new ConcurrentHashMap<>();
  private final Map<BlockKind, Long> stockBytesByKind = new ConcurrentHashMap<>();
  private final Map<FallbackReason, Fallback> fallbacks = new EnumMap<>(FallbackReason.class);
  private final Map<WriterChoice, Long> mapTasks = new TreeMap<>();
  private final Map<List<Integer>, StageBytes> unreportedStages = new HashMap<>();

  /** Only the first of each choice is logged. */
  public synchronized void countMapTask(WriterChoice choice) {
    if (mapTasks.merge(choice, 1L, Long::sum) == 1) {
      LOG.info("Map output: {}", choice);
    }
  }

  public void countFetched(BlockKind kind, long bytes) {
    bytesByKind.merge(kind, bytes, Long::sum);
  }

  /** Spark's own transfer carried them, and the rails were not asked. */
  public void countStock(BlockKind kind, long bytes) {
    stockBytesByKind.merge(kind, bytes, Long::sum);
  }

  /** Notes that a block falls back. Only the first of each reason is logged. */
  public synchronized void explain(FallbackReason reason, Cause detail) {
    if (!fallbacks.containsKey(reason)) {
      LOG.warn("{}, so Spark's own transfer takes over. {}", reason, detail);
    }
    fallbacks.merge(reason, Fallback.of(reason, detail), (old, now) -> now.plus(old.bytes));
  }

  /** Follows {@link #explain}. */
  public synchronized void countFallback(FallbackReason reason, BlockKind kind, long bytes) {
    countStock(kind, bytes);
    fallbacks.computeIfPresent(reason, (any, fallback) -> fallback.plus(bytes));
  }

  public synchronized void countTask(StageBytes task) {
    unreportedStages.merge(task.key(), task, StageBytes::add);
  }

  public synchronized ExecutorReport addTo(ExecutorReport report) {
    report.fallbacks = new ArrayList<>(fallbacks.values());
    report.bytesByKind = new TreeMap<>(bytesByKind);
    report.stockBytesByKind = new TreeMap<>(stockBytesByKind);
    report.mapTasks = new TreeMap<>(mapTasks);
    return report;
  }

  /** Each task's bytes are handed out once. */
  public synchronized List<StageBytes> takeStages() {
    List<StageBytes> taken = new ArrayList<>(unreportedStages.values());
    unreportedStages.clear();
    return taken;
  }
}
