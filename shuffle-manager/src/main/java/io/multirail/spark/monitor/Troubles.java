package io.multirail.spark.monitor;

import io.multirail.rail.Cause;
import io.multirail.rail.Cause.Code;
import io.multirail.rail.RailState;
import io.multirail.spark.monitor.Incidents.Trouble;
import io.multirail.spark.report.ExecutorReport;
import io.multirail.spark.report.Fallback;
import io.multirail.status.RailSnapshot;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** Reads the troubles out of an executor's report. */
final class Troubles {
  private Troubles() {}

  static List<Trouble> lasting(ExecutorReport report) {
    List<Trouble> all = new ArrayList<>();
    if (report.hasProblem()) {
      all.add(
          ofHost(
              report,
              Code.NO_RAILS,
              " has no rails: " + report.problem,
              other -> !other.hasProblem()));
    }
    if (report.refusedFile != null) {
      all.add(
          ofHost(
              report,
              Code.BAD_SETTINGS,
              " ignores its host file: " + report.refusedFile,
              other -> other.refusedFile == null));
    }
    for (RailSnapshot rail : report.rails) {
      if (rail.inTrouble && (rail.state != RailState.IDLE || !report.hasProblem())) {
        all.add(ofRail(report, rail, rail.reason));
      }
    }
    return all;
  }

  /** What has come and gone since the report before. */
  static void notePassing(
      ExecutorReport report, ExecutorReport before, Incidents incidents, long nowMillis) {
    for (RailSnapshot rail : report.rails) {
      if (!rail.inTrouble
          && rail.failover != null
          && rail.failovers > before.rail(rail.name).failovers) {
        // By the executor's clock, which may run ahead.
        long end = rail.failoverEndMillis == 0 ? nowMillis : rail.failoverEndMillis;
        long ahead = Math.max(0, end - nowMillis);
        incidents.note(
            ofRail(report, rail, rail.failover),
            rail.failoverStartMillis - ahead,
            end - ahead,
            nowMillis);
      }
    }
    for (Fallback fallback : report.fallbacksSince(before)) {
      String words = "Spark's own transfer took over. " + fallback;
      incidents.note(new Trouble(List.of(fallback.code), report.host, "", words), nowMillis);
    }
  }

  private static Trouble ofHost(
      ExecutorReport report, Code sort, String words, Predicate<ExecutorReport> sound) {
    String host = report.host;
    Trouble trouble = new Trouble(List.of(sort, host), host, "", report + words);
    trouble.isDisprovedBy = sound.and(other -> other.host.equals(host));
    return trouble;
  }

  /** One host's cut cable shows at all the others as a partial failure, and is one incident. */
  private static Trouble ofRail(ExecutorReport report, RailSnapshot rail, Cause why) {
    String name = rail.name;
    String host = rail.state == RailState.FAILED || rail.faulty ? report.host : "";
    Trouble trouble =
        new Trouble(
            List.of(host, name), report.host, name, (host.isEmpty() ? report + ": " : "") + why);
    // A new executor knows nothing of a cut until it has tried a path.
    Predicate<RailSnapshot> sound =
        seen ->
            !seen.inTrouble
                && (!why.isPathFailure()
                    || seen.workingPaths > 0
                    || seen.reason.code == Code.FILTERED);
    trouble.isDisprovedBy =
        other -> (host.isEmpty() || other.host.equals(host)) && sound.test(other.rail(name));
    return trouble;
  }
}
