package io.multirail.cli.advise;

import static io.multirail.cli.advise.AdviceReport.seconds;
import static io.multirail.cli.advise.Events.number;
import static io.multirail.cli.advise.Events.object;

import com.google.gson.JsonObject;
import java.util.Locale;
import java.util.Optional;

/**
 * What the lean writer, reading ahead and faster migration would save, as far as a log shows it.
 */
final class OtherGains {
  /**
   * In TPC-H the lean writer and its decoder save this much of the time of the tasks that shuffle.
   */
  private static final double WRITERS_SHARE = 0.15;

  /** So that a task which computes much and shuffles little is not counted. */
  private static final double MOST_SECONDS_PER_ROW = 0.5e-6;

  private double writersTaskSeconds;
  private double repeatedTaskSeconds;
  private int retirements;

  void onTask(JsonObject end, Task task, boolean isSql) {
    JsonObject metrics = object(end, "Task Metrics");
    long rows =
        number(object(metrics, "Shuffle Write Metrics"), "Shuffle Records Written")
            + number(object(metrics, "Shuffle Read Metrics"), "Total Records Read");
    double seconds = task.millis() / 1e3;
    writersTaskSeconds +=
        isSql ? Math.min(WRITERS_SHARE * seconds, MOST_SECONDS_PER_ROW * rows) : 0;
    repeatedTaskSeconds += retirements > 0 && number(end, "Stage Attempt ID") > 0 ? seconds : 0;
  }

  void onExecutorRemoved(String reason) {
    retirements += reason.toLowerCase(Locale.ROOT).contains("decommission") ? 1 : 0;
  }

  void tell(Advice advice, Timeline timeline, Deployment deployment) {
    double clockPerTaskSecond = timeline.workingSeconds / Math.max(1e-3, timeline.taskSeconds);
    Optional<String> noWriter = deployment.obstacleToWriter();
    advice.secondsSavedByWriter =
        noWriter.isPresent() ? 0 : writersTaskSeconds * clockPerTaskSecond;
    String estimate =
        writersTaskSeconds > 0
            ? "roughly " + seconds(advice.secondsSavedByWriter) + " s, judging by TPC-H"
            : "no SQL stage shuffled rows. It speeds up RDDs under Kryo, but a log cannot tell how much";
    advice.otherGains.add(
        "The lean writer: " + noWriter.map(why -> "nothing, since " + why).orElse(estimate));
    if (deployment.obstacle().isPresent()) {
      return;
    }
    advice.otherGains.add(
        "Reading ahead: "
            + (timeline.wireMbps > 0
                ? "at most the "
                    + seconds(timeline.secondsForDisks)
                    + " s of waiting that the wires do not explain"
                : "a log cannot tell waits for disks from waits for wires of unknown speed"));
    if (retirements > 0) {
      advice.otherGains.add(
          "Faster migration: at most the "
              + seconds(repeatedTaskSeconds * clockPerTaskSecond)
              + " s in which stages ran again, after "
              + retirements
              + " executors retired. A log cannot tell how much they had left to send");
    }
  }
}
