package io.multirail.spark.report;

import com.fasterxml.jackson.annotation.JsonIgnore;
import io.multirail.rail.Cause;
import io.multirail.status.RailSnapshot;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * All that an executor's rails have done since it started. See {@link RailsView} on the fields. The
 * driver owns it once it is sent.
 */
public final class ExecutorReport implements Serializable {
  /** How often an executor reports while its counters change. */
  public static final long PERIOD_MILLIS = 2000;

  /** Those in trouble first, then the live ones, each by id. */
  public static final Comparator<ExecutorReport> TROUBLE_FIRST =
      Comparator.comparing((ExecutorReport executor) -> !executor.inTrouble)
          .thenComparing(executor -> executor.departed)
          .thenComparingInt(executor -> executor.id.length())
          .thenComparing(executor -> executor.id);

  public static final Cause NO_PROBLEM = Cause.recorded("");

  public String id = "";
  public String host = "";
  public boolean departed;
  public boolean inTrouble;

  /** Why it has no rails; without words if it has. */
  public Cause problem = NO_PROBLEM;

  public List<RailSnapshot> rails = new ArrayList<>();
  public List<Fallback> fallbacks = new ArrayList<>();

  @JsonIgnore public Map<BlockKind, Long> bytesByKind = Map.of();
  @JsonIgnore public Map<BlockKind, Long> stockBytesByKind = Map.of();
  @JsonIgnore public Map<WriterChoice, Long> mapTasks = Map.of();
  @JsonIgnore public @Nullable Cause refusedFile;

  /** What the tasks that have ended since its last report fetched. */
  @JsonIgnore public List<StageBytes> stages = List.of();

  public ExecutorReport() {}

  /** It takes the rails that matter, and at most {@code mostOthers} of the others. */
  public ExecutorReport(
      String id, String host, Cause problem, List<RailSnapshot> all, int mostOthers) {
    this.id = id;
    this.host = host;
    this.problem = problem;
    all.stream().filter(RailSnapshot::matters).forEach(rails::add);
    all.stream().filter(rail -> !rail.matters()).limit(mostOthers).forEach(rails::add);
    inTrouble = hasProblem() || rails.stream().anyMatch(rail -> rail.inTrouble);
  }

  public boolean hasProblem() {
    return !problem.detail.isEmpty();
  }

  /** An empty one if it has none of that name. */
  public RailSnapshot rail(String name) {
    return rails.stream()
        .filter(rail -> rail.name.equals(name))
        .findAny()
        .orElseGet(RailSnapshot::new);
  }

  public long fetchedBytes() {
    return rails.stream().mapToLong(rail -> rail.fetchedBytes).sum();
  }

  /** The fallbacks that are new, or have carried more, since that report, with how much more. */
  public List<Fallback> fallbacksSince(ExecutorReport before) {
    List<Fallback> added = new ArrayList<>();
    for (Fallback now : fallbacks) {
      Optional<Fallback> then =
          before.fallbacks.stream().filter(old -> old.code.equals(now.code)).findAny();
      if (then.isEmpty() || now.bytes > then.get().bytes) {
        added.add(now.plus(-then.map(old -> old.bytes).orElse(0L)));
      }
    }
    return added;
  }

  @Override
  public String toString() {
    return "Executor " + id + " on " + host;
  }
}
