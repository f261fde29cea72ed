package io.multirail.hadoop.tez;

import static java.util.stream.Collectors.joining;

import io.multirail.hadoop.CounterNames;
import io.multirail.status.RailSnapshot;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.tez.common.counters.CounterGroup;
import org.apache.tez.common.counters.GenericCounter;
import org.apache.tez.common.counters.TaskCounter;
import org.apache.tez.common.counters.TezCounter;
import org.apache.tez.common.counters.TezCounters;
import org.apache.tez.dag.records.TezTaskAttemptID;
import org.apache.tez.runtime.api.InputContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The counters that say which way a task's input came. Tez sends its last counters before a hook
 * hears of the end, so these work their values out whenever they are read. Thread-safe.
 */
final class TaskCounters {
  private static final Logger LOG = LoggerFactory.getLogger(TaskCounters.class);

  private final TezTaskAttemptID id;
  private final Set<String> overRails = ConcurrentHashMap.newKeySet();
  private final Set<String> overHttp = ConcurrentHashMap.newKeySet();
  private final AtomicLong bytesOverRails = new AtomicLong();
  private final Map<String, LongSupplier> values = new ConcurrentSkipListMap<>();

  TaskCounters(TezTaskAttemptID id) {
    this.id = id;
  }

  void onWhole(String map, long bytes) {
    overHttp.remove(map);
    if (overRails.add(map)) {
      bytesOverRails.addAndGet(bytes);
    }
  }

  void onLeftToHttp(List<String> maps) {
    overHttp.addAll(maps);
  }

  /** Once, at the task's first fetch. The engine may have served earlier tasks. */
  void publish(Supplier<List<RailSnapshot>> rails) {
    values.put(CounterNames.MAPS_OVER_RAILS, overRails::size);
    values.put(CounterNames.MAPS_OVER_HTTP, overHttp::size);
    values.put(
        CounterNames.FAILOVERS,
        growth(() -> rails.get().stream().mapToLong(rail -> rail.failovers).sum()));
    CounterNames.ofRails(rails.get())
        .forEach(
            (rail, counter) -> {
              LOG.info("{} is {}", counter, rail.name);
              LongSupplier bytes =
                  growth(
                      () ->
                          rails.get().stream()
                              .filter(now -> now.name.equals(rail.name))
                              .mapToLong(now -> now.fetchedBytes)
                              .sum());
              values.merge(
                  counter, bytes, (one, other) -> () -> one.getAsLong() + other.getAsLong());
            });
    try {
      addTo(runningTask());
    } catch (ReflectiveOperationException | RuntimeException e) {
      LOG.warn(
          "The rails' counters are only in this log. Tez needs --add-opens=java.base/java.lang=ALL-UNNAMED for them: {}",
          e.toString());
    }
  }

  void log() {
    if (!values.isEmpty()) {
      LOG.info(
          "{}: {}",
          CounterNames.GROUP,
          values.entrySet().stream()
              .map(each -> each.getKey() + "=" + each.getValue().getAsLong())
              .collect(joining(", ")));
    }
  }

  private void addTo(Object task) throws ReflectiveOperationException {
    List<TezCounter> remoteBytes = new ArrayList<>();
    for (Object input : (Collection<?>) MethodUtils.invokeMethod(task, "getInputContexts")) {
      TezCounters counted = ((InputContext) input).getCounters();
      remoteBytes.add(counted.findCounter(TaskCounter.SHUFFLE_BYTES_TO_MEM));
      remoteBytes.add(counted.findCounter(TaskCounter.SHUFFLE_BYTES_TO_DISK));
    }
    values.put(
        CounterNames.BYTES_OVER_HTTP,
        () ->
            Math.max(
                0,
                remoteBytes.stream().mapToLong(TezCounter::getValue).sum() - bytesOverRails.get()));
    TezCounters own =
        (TezCounters) MethodUtils.invokeMethod(task, "addAndGetTezCounter", CounterNames.GROUP);
    CounterGroup group = own.getGroup(CounterNames.GROUP);
    values.forEach(
        (name, value) ->
            group.addCounter(
                new GenericCounter(name, name) {
                  @Override
                  public long getValue() {
                    return value.getAsLong();
                  }
                }));
  }

  /**
   * Tez shows a hook nothing of its task. The thread that routes its events is the one way there.
   */
  private Object runningTask() throws ReflectiveOperationException {
    String name = "TezTaskEventRouter{" + id + "}";
    Thread router =
        Thread.getAllStackTraces().keySet().stream()
            .filter(thread -> thread.getName().equals(name))
            .findAny()
            .orElseThrow();
    Object routing =
        Runtime.version().feature() < 19
            ? FieldUtils.readField(router, "target", true)
            : FieldUtils.readField(FieldUtils.readField(router, "holder", true), "task", true);
    return FieldUtils.readField(routing, "this$0", true);
  }

  private static LongSupplier growth(LongSupplier count) {
    long atStart = count.getAsLong();
    return () -> count.getAsLong() - atStart;
  }
}
