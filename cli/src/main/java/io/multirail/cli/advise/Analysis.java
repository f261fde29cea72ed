package io.multirail.cli.advise;

import static io.multirail.cli.advise.Events.number;
import static io.multirail.cli.advise.Events.object;
import static io.multirail.cli.advise.Events.text;

import com.google.gson.JsonObject;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.PriorityQueue;
import java.util.TreeMap;

/** Follows one application's events, in memory that does not grow with their number. */
final class Analysis {
  private static final int FORMAT_VERSION = 1;

  /** Spark drops events when its queue is full, so some stages never end. */
  private static final int MAX_RUNNING_STAGES = 10_000;

  private static final int MAX_INCIDENTS = 1000;

  private final Advice advice = new Advice();
  private final double wireMbps;
  private final int maxStages;
  private final Map<List<Long>, Work> running = new LinkedHashMap<>();
  private final PriorityQueue<Advice.Stage> best =
      new PriorityQueue<>(
          Comparator.<Advice.Stage>comparingDouble(stage -> stage.secondsSavedOnFourWires)
              .thenComparingLong(stage -> stage.remoteBytes));
  private final NavigableMap<Long, JsonObject> incidents = new TreeMap<>();

  /** Stages that overlap share the wires and the clock, so their savings do not add up. */
  private Work sideBySide = new Work();

  private long firstMillis = Long.MAX_VALUE;
  private long lastMillis;
  private boolean anyEvent;

  private Analysis(double wireMbps, int maxStages) {
    this.wireMbps = wireMbps;
    this.maxStages = maxStages;
  }

  /** Throws if not one event can be read. */
  static Advice of(LogFiles log, double wireMbps, int maxStages) throws IOException {
    Analysis analysis = new Analysis(wireMbps, maxStages);
    for (Path part : log.parts()) {
      try (InputStream in = LogFiles.open(part)) {
        Events.read(in, analysis::onEvent);
      } catch (IOException | RuntimeException e) {
        if (!analysis.anyEvent) {
          String detail =
              e.getClass().getSimpleName()
                  + ": "
                  + String.valueOf(e.getMessage()).lines().findFirst().orElse("");
          throw e instanceof LogFiles.UnsupportedException
              ? (IOException) e
              : new IOException(
                  "it is cut short, damaged or no Spark event log (" + detail + ")", e);
        }
        analysis.advice.damage =
            part.getFileName() + " is cut short or damaged, so the figures lack the rest of it";
      }
    }
    if (!analysis.anyEvent) {
      throw new IOException("it holds no application yet");
    }
    analysis.advice.log = log.path.toString();
    return analysis.finish();
  }

  private void onEvent(String type, JsonObject event) {
    anyEvent = true;
    switch (type) {
      case "SparkListenerApplicationStart":
        advice.id = text(event, "App ID");
        advice.name = text(event, "App Name");
        note(number(event, "Timestamp"));
        break;
      case "SparkListenerApplicationEnd":
        advice.finished = true;
        note(number(event, "Timestamp"));
        break;
      case "SparkListenerStageSubmitted":
        running.put(keyOf(object(event, "Stage Info")), new Work());
        if (running.size() > MAX_RUNNING_STAGES) {
          endStage(running.keySet().iterator().next(), "");
        }
        break;
      case "SparkListenerStageCompleted":
        endStage(
            keyOf(object(event, "Stage Info")), text(object(event, "Stage Info"), "Stage Name"));
        break;
      case "SparkListenerTaskEnd":
        onTask(event);
        break;
      default:
        onRails(event);
    }
  }

  private void onTask(JsonObject event) {
    Work stage = running.get(keyOf(event));
    JsonObject task = object(event, "Task Info");
    JsonObject read = object(object(event, "Task Metrics"), "Shuffle Read Metrics");
    note(number(task, "Launch Time"));
    note(number(task, "Finish Time"));
    // Otherwise it was killed after its stage's end.
    for (Work work : stage == null ? List.<Work>of() : List.of(stage, sideBySide)) {
      work.addTask(
          text(task, "Host"),
          number(task, "Launch Time"),
          number(task, "Finish Time"),
          number(read, "Fetch Wait Time"),
          number(read, "Remote Bytes Read"));
    }
  }

  private void endStage(List<Long> key, String name) {
    Work work = running.remove(key);
    if (work != null && work.remoteBytes() > 0) {
      Advice.Stage stage = new Advice.Stage();
      stage.id = key.get(0);
      stage.attempt = key.get(1);
      stage.name = name.lines().findFirst().orElse("");
      stage.seconds = work.seconds();
      stage.fetchWaitShare = work.waitShare();
      stage.remoteBytes = work.remoteBytes();
      stage.mbpsPerHost = work.mbpsPerHost();
      stage.secondsSavedOnTwoWires = work.secondsSaved(2, wireMbps);
      stage.secondsSavedOnFourWires = work.secondsSaved(4, wireMbps);
      best.add(stage);
      if (best.size() > maxStages) {
        best.remove();
      }
    }
    if (running.isEmpty()) {
      advice.remoteBytes += sideBySide.remoteBytes();
      advice.secondsSavedOnTwoWires += sideBySide.secondsSaved(2, wireMbps);
      advice.secondsSavedOnFourWires += sideBySide.secondsSaved(4, wireMbps);
      sideBySide = new Work();
    }
  }

  private void onRails(JsonObject event) {
    if (number(event, "formatVersion") != FORMAT_VERSION) {
      advice.damage =
          "its Multirail records are of format "
              + number(event, "formatVersion")
              + ", which needs a later multirail command";
      return;
    }
    if (event.has("summary")) {
      advice.transfer = text(object(event, "summary"), "transfer");
    }
    long incident = number(object(event, "incident"), "id");
    if (incident > 0) {
      incidents.put(incident, object(event, "incident"));
    }
    if (incidents.size() > MAX_INCIDENTS) {
      incidents.pollFirstEntry();
    }
    if (event.has("stage")) {
      onStageBytes(object(event, "stage"));
    }
  }

  /** It follows its stage's end. */
  private void onStageBytes(JsonObject record) {
    Map<String, Long> bytes = new TreeMap<>();
    object(record, "bytesByRail")
        .asMap()
        .forEach((rail, count) -> bytes.put(rail, count.getAsLong()));
    bytes.forEach((rail, count) -> advice.bytesByRail.merge(rail, count, Long::sum));
    advice.fallbackBytes += number(record, "fallbackBytes");
    for (Advice.Stage stage : best) {
      if (stage.id == number(record, "stageId") && stage.attempt == number(record, "attempt")) {
        stage.bytesByRail = bytes;
        stage.fallbackBytes = number(record, "fallbackBytes");
      }
    }
  }

  private Advice finish() {
    List.copyOf(running.keySet()).forEach(key -> endStage(key, "(unfinished)"));
    advice.seconds = lastMillis == 0 ? 0 : (double) (lastMillis - firstMillis) / 1000;
    advice.stages.addAll(best);
    advice.stages.sort(Collections.reverseOrder(best.comparator()));
    advice.incidents.addAll(incidents.values());
    return advice;
  }

  private void note(long millis) {
    if (millis > 0) {
      firstMillis = Math.min(firstMillis, millis);
      lastMillis = Math.max(lastMillis, millis);
    }
  }

  private static List<Long> keyOf(JsonObject stage) {
    return List.of(number(stage, "Stage ID"), number(stage, "Stage Attempt ID"));
  }
}
