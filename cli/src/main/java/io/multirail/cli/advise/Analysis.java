package io.multirail.cli.advise;

import static io.multirail.cli.advise.Events.number;
import static io.multirail.cli.advise.Events.object;
import static io.multirail.cli.advise.Events.text;

import com.google.gson.JsonObject;
import io.multirail.memory.LruMap;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.TreeMap;
import org.xerial.snappy.SnappyError;

/** Follows one application's events, in memory that does not grow with their number. */
final class Analysis {
  private static final int FORMAT_VERSION = 1;

  /** Spark drops events when its queue is full, so some stages never end. */
  private static final int MAX_RUNNING_STAGES = 10_000;

  private static final int MAX_INCIDENTS = 1000;
  private static final int MAX_NAME_CHARS = 120;

  private final Advice advice = new Advice();
  private final Timeline timeline = new Timeline();
  private final Deployment deployment = new Deployment();
  private final OtherGains otherGains = new OtherGains();
  private final int maxStages;
  private final Map<List<Long>, Work> running = new LinkedHashMap<>();

  /** Tasks that are killed may end after their stage. */
  private final Set<List<Long>> ended = Collections.newSetFromMap(new LruMap<>(MAX_RUNNING_STAGES));

  /** By their ids. An adaptive query's stages are all named after Spark's own thread pool. */
  private final Map<String, String> queryNames = new LruMap<>(MAX_RUNNING_STAGES);

  private final PriorityQueue<Advice.Stage> best =
      new PriorityQueue<>(
          Comparator.<Advice.Stage>comparingDouble(stage -> stage.secondsSavedOnFourWires)
              .thenComparingLong(stage -> stage.remoteBytes));
  private final NavigableMap<Long, JsonObject> incidents = new TreeMap<>();

  private long firstMillis = Long.MAX_VALUE;
  private long lastMillis;
  private boolean anyEvent;
  private boolean hasSettings;

  private Analysis(double wireMbps, int maxStages) {
    timeline.wireMbps = wireMbps;
    this.maxStages = maxStages;
  }

  /** Throws if not one event can be read. */
  static Advice of(LogFiles log, double wireMbps, int maxStages) throws IOException {
    Analysis analysis = new Analysis(wireMbps, maxStages);
    List<Path> parts = log.parts();
    LogFiles.gapIn(parts).ifPresent(analysis.advice::warn);
    for (Path part : parts) {
      try (InputStream in = LogFiles.open(part)) {
        Events.read(in, analysis::onEvent);
      } catch (IOException | RuntimeException | SnappyError | OutOfMemoryError e) {
        // A codec allocates whatever a damaged length says.

        if (!analysis.anyEvent && part.equals(parts.get(parts.size() - 1))) {
          String detail =
              e.getClass().getSimpleName()
                  + ": "
                  + String.valueOf(e.getMessage()).lines().findFirst().orElse("");
          throw e instanceof LogFiles.UnsupportedException
              ? (IOException) e
              : new IOException(
                  "it is cut short, damaged or no Spark event log (" + detail + ")", e);
        }
        analysis.advice.warn(
            part.getFileName() + " is cut short or damaged, so the figures lack the rest of it");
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
        advice.attempt = text(event, "App Attempt ID");
        note(number(event, "Timestamp"));
        break;
      case "SparkListenerApplicationEnd":
        advice.finished = true;
        note(number(event, "Timestamp"));
        break;
      case "SparkListenerEnvironmentUpdate":
        onSettings(object(event, "Spark Properties"));
        break;
      case "SparkListenerExecutorRemoved":
        otherGains.onExecutorRemoved(text(event, "Removed Reason"));
        break;
      case Events.QUERY_START:
        queryNames.put(text(event, "executionId"), brief(text(event, "description")));
        break;
      case "SparkListenerStageSubmitted":
        onStageStart(object(event, "Stage Info"), object(event, "Properties"));
        break;
      case "SparkListenerStageCompleted":
        onStageEnd(object(event, "Stage Info"));
        break;
      case "SparkListenerTaskEnd":
        onTask(event);
        break;
      default:
        onRails(event);
    }
  }

  private void onSettings(JsonObject settings) {
    hasSettings = true;
    deployment.onSettings(settings);
    if (deployment.isInPods() && timeline.wireMbps > 0) {
      timeline.wireMbps = 0;
      advice.conditions.add(
          "--wire-mbps is left out, since the log does not tell which pods shared a node's wire");
    }
  }

  private void onStageStart(JsonObject info, JsonObject properties) {
    Work stage = stageOf(keyOf(info));
    String description = text(properties, "spark.job.description");
    String place =
        queryNames.getOrDefault(
            text(properties, "spark.sql.execution.id"), text(info, "Stage Name"));
    stage.name = brief(description.isBlank() ? place : description);
    stage.isSql = properties.has("spark.sql.execution.id");
  }

  private void onStageEnd(JsonObject info) {
    if (!info.has("Failure Reason")
        && number(info, "Stage Attempt ID") == 0
        && stageOf(keyOf(info)).endedTasks < number(info, "Number of Tasks")) {
      advice.warn("Spark has dropped the ends of some tasks, so the figures lack those");
    }
    endStage(keyOf(info));
  }

  private void onTask(JsonObject event) {
    Task task = new Task(event);
    note(task.launchMillis);
    note(task.finishMillis);
    advice.remoteBytes += task.remoteBytes;
    timeline.add(task);
    deployment.onTask(task);
    if (!ended.contains(keyOf(event))) {
      Work stage = stageOf(keyOf(event));
      stage.add(task);
      otherGains.onTask(event, task, stage.isSql);
    }
  }

  private Work stageOf(List<Long> key) {
    if (running.size() > MAX_RUNNING_STAGES) {
      endStage(running.keySet().iterator().next());
    }
    return running.computeIfAbsent(key, any -> new Work());
  }

  private void endStage(List<Long> key) {
    ended.add(key);
    Optional.ofNullable(running.remove(key))
        .flatMap(work -> work.describe(timeline.wireMbps))
        .ifPresent(
            stage -> {
              stage.id = key.get(0);
              stage.attempt = key.get(1);
              best.add(stage);
            });
    if (best.size() > maxStages) {
      best.remove();
    }
  }

  private void onRails(JsonObject event) {
    if (number(event, "formatVersion") != FORMAT_VERSION) {
      advice.warn(
          "its Multirail records are of format "
              + number(event, "formatVersion")
              + ", which needs a later multirail command");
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
    List.copyOf(running.keySet()).forEach(this::endStage);
    advice.seconds = lastMillis == 0 ? 0 : (double) (lastMillis - firstMillis) / 1000;
    advice.stages.addAll(best);
    advice.stages.sort(Collections.reverseOrder(best.comparator()));
    advice.incidents.addAll(incidents.values());
    timeline.finish(firstMillis, lastMillis);
    advice.idleSeconds = timeline.idleSeconds;
    if (!hasSettings) {
      advice.conditions.add(
          "the log lacks Spark's settings, so it cannot tell whether the plugin fits");
    }
    promise();
    otherGains.tell(advice, timeline, deployment);
    return advice;
  }

  private void promise() {
    Optional<String> obstacle = deployment.obstacle();
    if (obstacle.isPresent()) {
      advice.conditions.add("more wires would save nothing: " + obstacle.get());
      for (Advice.Stage stage : advice.stages) {
        stage.secondsSavedOnTwoWires = 0;
        stage.secondsSavedOnFourWires = 0;
      }
      return;
    }
    advice.secondsSavedOnTwoWires = timeline.secondsSavedOnTwoWires;
    advice.secondsSavedOnFourWires = timeline.secondsSavedOnFourWires;
    if (deployment.hasShuffleService() && advice.transfer.isEmpty()) {
      advice.conditions.add(
          "it used a shuffle service, so nothing is saved until that is replaced by the plugin's");
    }
  }

  private void note(long millis) {
    if (millis > 0) {
      firstMillis = Math.min(firstMillis, millis);
      lastMillis = Math.max(lastMillis, millis);
    }
  }

  private static String brief(String name) {
    String line = name.strip().replaceAll("\\s+", " ");
    return line.substring(0, Math.min(MAX_NAME_CHARS, line.length()));
  }

  private static List<Long> keyOf(JsonObject stage) {
    return List.of(number(stage, "Stage ID"), number(stage, "Stage Attempt ID"));
  }
}
