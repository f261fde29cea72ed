package io.multirail.spark.monitor;

import io.multirail.rail.RailState;
import io.multirail.spark.report.ExecutorReport;
import io.multirail.spark.report.Fallback;
import io.multirail.spark.report.FallbackReason;
import io.multirail.spark.report.RailReport;
import io.multirail.spark.report.Traffic;
import io.multirail.status.Phrases;
import org.jspecify.annotations.Nullable;

/** Questions to an executor's report. */
final class Reports {
  private static final Traffic NONE = new Traffic(0, 0, 0);

  private Reports() {}

  static Traffic traffic(@Nullable ExecutorReport report, String rail) {
    return report == null
        ? NONE
        : report.rails().stream()
            .filter(each -> each.name().equals(rail))
            .map(RailReport::traffic)
            .findAny()
            .orElse(NONE);
  }

  static long fallbackBytes(@Nullable ExecutorReport report, FallbackReason reason) {
    return report == null
        ? 0
        : report.fallbacks().stream()
            .filter(each -> each.reason() == reason)
            .mapToLong(Fallback::bytes)
            .sum();
  }

  /** It reaches some peers, and not all. */
  static boolean failsInPart(RailReport rail) {
    return rail.state() != RailState.FAILED && rail.reason().startsWith(Phrases.FAILED + "to ");
  }

  static boolean isInTrouble(RailReport rail) {
    return rail.state() == RailState.FAILED || rail.isFaulty() || failsInPart(rail);
  }
}
