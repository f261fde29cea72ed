package io.multirail.spark.monitor;

import static java.util.stream.Collectors.toList;

import io.multirail.spark.report.ExecutorReport;
import io.multirail.spark.report.Incident;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * Turns the executors' troubles into incidents. Those of one place are one incident, however many
 * executors have them. Guarded by its {@link Monitor}.
 */
final class Incidents {
  static final int MAX_KEPT = 1000;

  /** Things that happen again within this time belong to one incident. */
  static final long QUIET_MILLIS = 10_000;

  /** A host may never come back, so only the latest wait for its word. */
  private static final int MAX_UNKNOWN = 100;

  private static final int MAX_CAUSE_CHARS = 600;
  private static final int MAX_HOSTS_NAMED = 3;

  /** Something that one executor has seen. Those with one key are one incident. */
  static final class Trouble {
    final List<Object> key;
    final String host;
    final String rail;
    final String words;

    /** Whether another executor's report shows that it is over. */
    Predicate<ExecutorReport> isDisprovedBy = any -> true;

    Trouble(List<Object> key, String host, String rail, String words) {
      this.key = key;
      this.host = host;
      this.rail = rail;
      this.words = words;
    }
  }

  private static final class Open {
    final Incident incident = new Incident();
    final Set<String> executors = new HashSet<>();
    final Set<String> hosts = new TreeSet<>();
    Trouble latest;
    long lastSeenMillis;
    long quietFromMillis;

    Open(Trouble first) {
      latest = first;
    }
  }

  private final Map<List<Object>, Open> open = new LinkedHashMap<>();
  private final Set<Open> unknown = new LinkedHashSet<>();
  private final Map<String, Set<Open>> byExecutor = new HashMap<>();
  private final Deque<Incident> closed = new ArrayDeque<>();
  private final Consumer<Incident> onChange;
  private int count;

  Incidents(Consumer<Incident> onChange) {
    this.onChange = onChange;
  }

  /** These are now all the executor's lasting troubles. */
  void set(ExecutorReport executor, List<Trouble> troubles, long nowMillis) {
    Set<Open> present = new HashSet<>();
    troubles.forEach(trouble -> present.add(openFor(trouble, nowMillis, nowMillis)));
    present.forEach(each -> each.executors.add(executor.id));
    for (Open before :
        Objects.requireNonNullElse(byExecutor.put(executor.id, present), Set.<Open>of())) {
      if (!present.contains(before)) {
        before.executors.remove(executor.id);
        before.lastSeenMillis = nowMillis;
        endIfOver(before, nowMillis);
      }
    }
    for (Open doubtful : List.copyOf(unknown)) {
      endIfDisproved(doubtful, List.of(executor), nowMillis);
    }
  }

  /** A trouble does not end because its witness has left. */
  void onLeft(String executorId, Collection<ExecutorReport> others, long nowMillis) {
    for (Open each : Objects.requireNonNullElse(byExecutor.remove(executorId), Set.<Open>of())) {
      each.executors.remove(executorId);
      if (each.executors.isEmpty() && !endIfDisproved(each, others, nowMillis)) {
        unknown.add(each);
        each.incident.unknownSinceMillis = nowMillis;
        onChange.accept(each.incident.copy());
      }
    }
    while (unknown.size() > MAX_UNKNOWN) {
      close(unknown.iterator().next());
    }
  }

  /** Something that was over by the time that it was reported. */
  void note(Trouble trouble, long startMillis, long endMillis, long nowMillis) {
    openFor(trouble, startMillis, endMillis).quietFromMillis = nowMillis + QUIET_MILLIS;
  }

  void note(Trouble trouble, long nowMillis) {
    note(trouble, nowMillis, nowMillis, nowMillis);
  }

  void tick(long nowMillis) {
    List.copyOf(open.values()).forEach(each -> endIfOver(each, nowMillis));
  }

  /** The incidents on that rail that have not ended. */
  Stream<Incident> on(String rail) {
    return open.values().stream().map(each -> each.incident).filter(each -> each.rail.equals(rail));
  }

  /** The latest that have ended and the latest that have not, in the order of their starts. */
  List<Incident> all() {
    Stream<Incident> unended =
        open.values().stream().skip(Math.max(0, open.size() - MAX_KEPT)).map(each -> each.incident);
    return Stream.concat(closed.stream(), unended)
        .map(Incident::copy)
        .sorted(Comparator.comparingInt(incident -> incident.id))
        .collect(toList());
  }

  private Open openFor(Trouble trouble, long startMillis, long lastSeenMillis) {
    Open found = open.computeIfAbsent(trouble.key, any -> new Open(trouble));
    Incident incident = found.incident;
    boolean changed = incident.id == 0 || unknown.remove(found);
    if (incident.id == 0) {
      incident.id = ++count;
      incident.startMillis = startMillis;
      incident.rail = trouble.rail;
      incident.cause = StringUtils.abbreviate(trouble.words, MAX_CAUSE_CHARS);
    }
    if (found.hosts.size() <= MAX_HOSTS_NAMED && found.hosts.add(trouble.host)) {
      incident.host =
          found.hosts.size() > MAX_HOSTS_NAMED
              ? incident.host + " and others"
              : String.join(", ", found.hosts);
    }
    incident.unknownSinceMillis = 0;
    found.latest = trouble;
    found.lastSeenMillis = Math.max(found.lastSeenMillis, lastSeenMillis);
    if (changed) {
      onChange.accept(incident.copy());
    }
    return found;
  }

  private boolean endIfDisproved(Open each, Collection<ExecutorReport> reports, long nowMillis) {
    boolean over = reports.stream().anyMatch(each.latest.isDisprovedBy);
    if (over) {
      each.incident.unknownSinceMillis = 0;
      each.lastSeenMillis = nowMillis;
      endIfOver(each, Long.MAX_VALUE);
    }
    return over;
  }

  private void endIfOver(Open each, long nowMillis) {
    if (each.executors.isEmpty() && each.incident.lasts() && nowMillis >= each.quietFromMillis) {
      each.incident.endMillis = each.lastSeenMillis;
      close(each);
      onChange.accept(each.incident.copy());
    }
  }

  private void close(Open each) {
    open.remove(each.latest.key);
    unknown.remove(each);
    closed.add(each.incident);
    if (closed.size() > MAX_KEPT) {
      closed.remove();
    }
  }
}
