package io.multirail.spark.report;

import io.multirail.rail.Cause;
import io.multirail.rail.Cause.Code;
import io.multirail.rail.RailState;
import io.multirail.status.RailSnapshot;
import java.util.List;

/** Made-up reports of executors. */
public final class Reports {
  private Reports() {}

  public static RailSnapshot used(String name, long fetchedBytes) {
    RailSnapshot rail =
        new RailSnapshot(name, "tcp", RailState.USED, new Cause(Code.CHOSEN, "in the top tier"));
    rail.fetchedBytes = fetchedBytes;
    rail.workingPaths = 1;
    rail.expectedShare = 1;
    return rail;
  }

  /** Towards all its peers. */
  public static RailSnapshot failed(String name, String peer) {
    RailSnapshot rail = used(name, 5);
    rail.state = RailState.FAILED;
    rail.inTrouble = true;
    rail.workingPaths = 0;
    rail.reason = new Cause(Code.SILENT, "it went silent").towards(peer);
    return rail;
  }

  public static ExecutorReport of(Object id, String host, RailSnapshot... rails) {
    return new ExecutorReport(id.toString(), host, ExecutorReport.NO_PROBLEM, List.of(rails), 16);
  }

  public static ExecutorReport fallingBack(ExecutorReport report, Cause why, long bytes) {
    report.fallbacks.add(Fallback.of(FallbackReason.NO_WORKING_PATH, why).plus(bytes));
    return report;
  }
}
