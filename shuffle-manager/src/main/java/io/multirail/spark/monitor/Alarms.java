package io.multirail.spark.monitor;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import io.multirail.config.Keys;
import io.multirail.rail.RailState;
import io.multirail.spark.report.ExecutorReport;
import io.multirail.spark.report.Fallback;
import io.multirail.spark.report.RailReport;
import io.multirail.status.Phrases;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** The driver's warnings: one for each cause, with its fix. Guarded by its {@link Monitor}. */
final class Alarms {
  /** Causes hold names, so a cluster could have as many as it has hosts. */
  private static final int MAX_CAUSES = 50;

  private static final String OTHERS = " The Rails tab lists any other executors with this.";

  private final Consumer<String> warn;
  private final Set<String> given = new HashSet<>();
  private final Set<String> failedRails = new TreeSet<>();

  Alarms(Consumer<String> warn) {
    this.warn = warn;
  }

  void onReport(ExecutorReport executor) {
    String who = "Executor " + executor.executorId() + " on " + executor.host();
    List<RailReport> heldBack =
        executor.rails().stream().filter(RailReport::isHeldBack).collect(toList());
    if (!heldBack.isEmpty()) {
      RailReport first = heldBack.get(0);
      once(
          withoutNumbers(first.reason()),
          who
              + " keeps data off "
              + heldBack.stream().map(RailReport::name).collect(joining(", "))
              + ". "
              + first.name()
              + " is "
              + first.reason()
              + "."
              + OTHERS);
    }
    if (!executor.problem().isEmpty()) {
      once(
          withoutNumbers(executor.problem()),
          who + " has no rails, so it cannot stripe: " + executor.problem() + "." + OTHERS);
      return;
    }
    for (RailReport rail : executor.rails()) {
      if (rail.state() == RailState.IDLE && rail.isFaulty()) {
        once(
            rail.name() + ": " + withoutNumbers(rail.reason()),
            who + " cannot use " + rail.name() + ": " + rail.reason() + "." + OTHERS);
      }
      // Where no rail has ever worked, the warning about falling back says it all.
      if (rail.state() == RailState.FAILED
          && executor.fetchedBytes() > 0
          && failedRails.add(rail.name())) {
        warn.accept(
            who
                + " has lost rail "
                + rail.name()
                + ": "
                + rail.reason()
                + ". Its other rails carry on. Check that rail's cable and switch port at both ends, or drain it with `exclude`."
                + OTHERS);
      }
    }
    for (Fallback fallback : executor.fallbacks()) {
      // Whoever has no rails says so itself.
      if (!fallback.example().contains(Phrases.HAS_NO_RAILS)) {
        once(
            fallback.reason() + fixFor(fallback),
            who
                + " falls back to Spark's own transfer. "
                + fallback.reason()
                + ". "
                + fallback.example()
                + ". "
                + fixFor(fallback));
      }
    }
  }

  /** Says which rails work again, so that their next failure is a warning too. */
  void noteRecoveries(Predicate<String> isStillFailed) {
    for (String rail : List.copyOf(failedRails)) {
      if (!isStillFailed.test(rail)) {
        failedRails.remove(rail);
        warn.accept("No executor reports rail " + rail + " as failed any more.");
      }
    }
  }

  void once(String cause, String message) {
    if (given.size() < MAX_CAUSES && given.add(cause)) {
      warn.accept(message);
    }
  }

  /** One cause shows with other addresses and sizes on each host. */
  private static String withoutNumbers(String reason) {
    return reason.replaceAll("\\d+", "");
  }

  private static String fixFor(Fallback fallback) {
    if (fallback.example().contains(Phrases.NOT_OUR_SERVICE)) {
      return "Unless it is only restarting, replace Spark's shuffle service on every host with the plugin's, and open its"
          + " TCP port in the firewall; see docs/deployment.md.";
    }
    switch (fallback.reason()) {
      case NO_WORKING_PATH:
        return "Unless the peer has ended, set "
            + Keys.SPARK_PREFIX
            + "portRange and open those TCP ports between all hosts."
            + " `multirail doctor HOST` tries each path.";
      case BLOCK_UNAVAILABLE:
        return "Check the peer's local disks, and that all hosts have the same Multirail jar.";
      case LOCAL_FAULT:
        return "Check the free space in that executor's spark.local.dir.";
      default:
        return "That is harmless while executors start. If it goes on, their logs say why their rails did not open.";
    }
  }
}
