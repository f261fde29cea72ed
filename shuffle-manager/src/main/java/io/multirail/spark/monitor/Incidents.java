package io.multirail.spark.monitor;

import static java.util.stream.Collectors.toList;

import io.multirail.spark.report.Incident;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Turns the executors' troubles into incidents. Those of one place are one incident, however many
 * executors have them. Guarded by its {@link Monitor}.
 */
final class Incidents {
  static final int MAX_KEPT = 1000;

  /** Things that happen again within this time belong to one incident. */
  static final long QUIET_MILLIS = 10_000;

  private static final int MAX_CAUSE_CHARS = 600;

  /** Where a trouble lies. Its cause plays no part in equality. */
  static final class Trouble {
    final String host;
    final String rail;
    final String cause;
    private final List<String> key;

    Trouble(String sort, String host, String rail, String cause) {
      this.host = host;
      this.rail = rail;
      this.cause = cause;
      key = List.of(sort, host, rail);
    }
  }

  private static final class Open {
    final Incident incident = new Incident();
    final Set<String> executors = new HashSet<>();
    long lastSeenMillis;
    long quietFromMillis;
  }

  private final Map<List<String>, Open> open = new LinkedHashMap<>();
  private final Map<String, Set<List<String>>> keysByExecutor = new HashMap<>();
  private final Deque<Incident> ended = new ArrayDeque<>();
  private final Consumer<Incident> onChange;
  private int count;

  Incidents(Consumer<Incident> onChange) {
    this.onChange = onChange;
  }

  /** These are now all the executor's lasting troubles. */
  void set(String executorId, List<Trouble> troubles, long nowMillis) {
    Set<List<String>> keys = new HashSet<>();
    for (Trouble trouble : troubles) {
      keys.add(trouble.key);
      openFor(trouble, nowMillis).executors.add(executorId);
    }
    Set<List<String>> before =
        keys.isEmpty() ? keysByExecutor.remove(executorId) : keysByExecutor.put(executorId, keys);
    for (List<String> key : before == null ? Set.<List<String>>of() : before) {
      if (!keys.contains(key)) {
        Open left = Objects.requireNonNull(open.get(key));
        left.executors.remove(executorId);
        left.lastSeenMillis = nowMillis;
        endIfOver(key, nowMillis);
      }
    }
  }

  /** Something that has just happened, and has no duration of its own. */
  void note(Trouble trouble, long nowMillis) {
    openFor(trouble, nowMillis).quietFromMillis = nowMillis + QUIET_MILLIS;
  }

  void tick(long nowMillis) {
    List.copyOf(open.keySet()).forEach(key -> endIfOver(key, nowMillis));
  }

  boolean lastsOn(String rail) {
    return open.values().stream().anyMatch(each -> each.incident.rail.equals(rail));
  }

  /** In the order of their starts. */
  List<Incident> all() {
    return Stream.concat(
            ended.stream(), open.values().stream().map(each -> each.incident).limit(MAX_KEPT))
        .map(Incident::copy)
        .sorted(Comparator.comparingInt(incident -> incident.id))
        .collect(toList());
  }

  private Open openFor(Trouble trouble, long nowMillis) {
    Open found = open.get(trouble.key);
    if (found == null) {
      found = new Open();
      open.put(trouble.key, found);
      Incident incident = found.incident;
      incident.id = ++count;
      incident.startMillis = nowMillis;
      incident.host = trouble.host;
      incident.rail = trouble.rail;
      incident.cause =
          trouble.cause.substring(0, Math.min(MAX_CAUSE_CHARS, trouble.cause.length()));
      onChange.accept(incident.copy());
    }
    found.lastSeenMillis = nowMillis;
    return found;
  }

  private void endIfOver(List<String> key, long nowMillis) {
    Open each = Objects.requireNonNull(open.get(key));
    if (each.executors.isEmpty() && nowMillis >= each.quietFromMillis) {
      open.remove(key);
      each.incident.endMillis = each.lastSeenMillis;
      ended.add(each.incident);
      if (ended.size() > MAX_KEPT) {
        ended.remove();
      }
      onChange.accept(each.incident.copy());
    }
  }
}
