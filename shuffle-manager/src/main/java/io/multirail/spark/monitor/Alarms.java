package io.multirail.spark.monitor;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import io.multirail.config.Keys;
import io.multirail.memory.LruMap;
import io.multirail.rail.Cause.Code;
import io.multirail.rail.RailState;
import io.multirail.spark.report.ExecutorReport;
import io.multirail.spark.report.Fallback;
import io.multirail.spark.report.Incident;
import io.multirail.status.RailSnapshot;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * The driver's warnings: one for each kind of cause, with its fix, and one more to take it back.
 * Guarded by its {@link Monitor}.
 */
final class Alarms {
  /** A cause that has not been seen among so many others is worth a warning again. */
  private static final int MAX_CAUSES = 1000;

  private static final String OTHERS = " The Rails tab lists any others.";

  /** A warning that fetches fall back, which may be taken back. */
  private static final class FallingBack {
    boolean stands;
    boolean railsCarriedSince;
    long lastMillis;

    /** Doubles each time, so that a fault which shows only now and then floods no log. */
    long quietMillis = Incidents.QUIET_MILLIS;
  }

  private final Consumer<String> warn;
  private final Incidents incidents;
  private final Map<Object, Boolean> given = new LruMap<>(MAX_CAUSES);
  private final Map<Code, FallingBack> fallbacks = new EnumMap<>(Code.class);

  /** By rail, the host that the standing warning names. */
  private final Map<String, String> lostRails = new TreeMap<>();

  Alarms(Consumer<String> warn, Incidents incidents) {
    this.warn = warn;
    this.incidents = incidents;
  }

  /** Before the report's troubles become incidents. */
  void onReport(ExecutorReport executor, ExecutorReport before, long nowMillis) {
    List<RailSnapshot> held =
        executor.rails.stream()
            .filter(rail -> rail.reason.code == Code.HELD_BACK)
            .collect(toList());
    if (!held.isEmpty()) {
      String names = held.stream().map(rail -> rail.name).collect(joining(", "));
      String why = held.get(0).name + " is " + held.get(0).reason;
      once(Code.HELD_BACK, executor + " keeps data off " + names + ". " + why + "." + OTHERS);
    }
    for (RailSnapshot rail : executor.rails) {
      if (rail.carriesJobAlone()
          && rail.reason.code == Code.FILTERED
          && before.rail(rail.name).state != RailState.IDLE) {
        once(
            List.of(executor.host, rail.name),
            executor
                + " has drained "
                + rail.name
                + ", but Spark's own RPC has no other cable. Pulling it loses the executors of that host; see docs/run.md.");
      }
    }
    if (executor.refusedFile != null) {
      once(
          executor.refusedFile.detail,
          executor + " ignores its host file: " + executor.refusedFile + "." + OTHERS);
    }
    if (executor.hasProblem()) {
      String line = executor + " has no rails, so it cannot stripe: " + executor.problem + ".";
      once(List.of(executor.problem.code, executor.problem.fix), line + OTHERS);
      return;
    }
    executor.rails.forEach(rail -> onRail(executor, rail));
    if (executor.fetchedBytes() > before.fetchedBytes()) {
      fallbacks.values().forEach(each -> each.railsCarriedSince = true);
    }
    executor.fallbacksSince(before).forEach(fallback -> onFallback(executor, fallback, nowMillis));
  }

  /** Takes back what no longer holds, so that it is a warning again when it recurs. */
  void tick(long nowMillis) {
    for (String rail : List.copyOf(lostRails.keySet())) {
      if (incidents.on(rail).findAny().isEmpty()) {
        lostRails.remove(rail);
        warn.accept("No executor reports rail " + rail + " as failed any more.");
      }
    }
    for (FallingBack each : fallbacks.values()) {
      if (each.stands
          && each.railsCarriedSince
          && nowMillis - each.lastMillis >= each.quietMillis) {
        warn.accept(
            "The rails carry data again, and that fallback has not recurred for "
                + each.quietMillis / 1000
                + " s.");
        each.stands = false;
        each.quietMillis *= 2;
      }
    }
  }

  void once(Object cause, String message) {
    if (given.put(cause, true) == null) {
      warn.accept(message);
    }
  }

  private void onRail(ExecutorReport executor, RailSnapshot rail) {
    if (rail.state == RailState.IDLE && rail.faulty) {
      once(
          List.of(rail.name, rail.reason.code),
          executor + " cannot use " + rail.name + ": " + rail.reason + "." + OTHERS);
    }
    String named = lostRails.get(rail.name);
    // Where no rail has ever worked, the warning about falling back says it all.
    if (rail.state == RailState.FAILED
        && executor.fetchedBytes() > 0
        && (named == null
            || (!named.equals(executor.host)
                && incidents.on(rail.name).noneMatch(Incident::lasts)))) {
      lostRails.put(rail.name, executor.host);
      String fix = "Check its cable and switch port at both ends, or drain it with `exclude`.";
      warn.accept(
          executor + " has lost rail " + rail.name + ": " + rail.reason + ". " + fix + OTHERS);
    }
  }

  private void onFallback(ExecutorReport executor, Fallback fallback, long nowMillis) {
    Code code = fallback.example.code;
    if (code == Code.NO_RAILS) {
      return; // Whoever has no rails says so itself.
    }
    FallingBack state = fallbacks.computeIfAbsent(code, any -> new FallingBack());
    if (!state.stands) {
      warn.accept(
          executor + " falls back to Spark's own transfer. " + fallback + ". " + adviceOn(code));
    }
    state.stands = true;
    state.railsCarriedSince = false;
    state.lastMillis = nowMillis;
  }

  private static String adviceOn(Code code) {
    switch (code) {
      case STOCK_SERVICE:
        return "Unless it is only restarting, replace Spark's shuffle service on every host with"
            + " the plugin's, and open its TCP port in the firewall; see docs/services.md.";
      case SILENT:
        return "Set "
            + Keys.SPARK_PREFIX
            + "portRange, and open those TCP ports between all hosts.";
      case BLOCK_UNAVAILABLE:
        return "Check the peer's local disks.";
      case LOCAL_FAULT:
        return "Check the free space in that executor's spark.local.dir.";
      case PEER_SLOW:
        return "That is harmless while executors start or pause.";
      default:
        return "Unless the peer has ended, `multirail doctor HOST` shows why.";
    }
  }
}
