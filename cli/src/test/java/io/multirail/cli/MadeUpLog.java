package io.multirail.cli;

import static java.util.stream.Collectors.toMap;

import com.google.gson.Gson;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Writes an event log in Spark's form, with only the members that advise reads. */
final class MadeUpLog {
  final List<String> events = new ArrayList<>();
  int hosts = 2;
  private long nowMillis = 1000;
  private int stages;

  /** The settings come as KEY=VALUE. */
  MadeUpLog(String... settings) {
    add(
        "EnvironmentUpdate",
        Map.of(
            "Spark Properties",
            Stream.of(settings)
                .map(each -> each.split("=", 2))
                .collect(toMap(each -> each[0], each -> each[1]))));
    add("ApplicationStart", Map.of("App ID", "app", "App Name", "name", "Timestamp", nowMillis));
  }

  /** Eight tasks at once, each of which fetches 100 MB and a million rows. */
  MadeUpLog stage(double seconds, double waitShare, Map<String, String> properties) {
    Map<String, Object> info =
        Map.of(
            "Stage ID",
            stages,
            "Stage Name",
            "call at py4j/java_gateway.py:2442",
            "Number of Tasks",
            8);
    long millis = Math.round(1000 * seconds);
    add("StageSubmitted", Map.of("Stage Info", info, "Properties", properties));
    for (int task = 0; task < 8; task++) {
      add(
          "TaskEnd",
          Map.of(
              "Stage ID",
              stages,
              "Task Info",
              Map.of(
                  "Host",
                  "host" + task % hosts,
                  "Launch Time",
                  nowMillis,
                  "Finish Time",
                  nowMillis + millis),
              "Task Metrics",
              Map.of(
                  "Shuffle Read Metrics",
                  Map.of(
                      "Fetch Wait Time",
                      Math.round(millis * waitShare),
                      "Remote Bytes Read",
                      100_000_000,
                      "Total Records Read",
                      1_000_000))));
    }
    add("StageCompleted", Map.of("Stage Info", info));
    stages++;
    return pause(seconds);
  }

  MadeUpLog stage(double seconds, double waitShare) {
    return stage(seconds, waitShare, Map.of());
  }

  MadeUpLog pause(double seconds) {
    nowMillis += Math.round(1000 * seconds);
    return this;
  }

  List<String> end() {
    add("ApplicationEnd", Map.of("Timestamp", nowMillis));
    return events;
  }

  void add(String type, Map<String, Object> members) {
    events.add(
        "{\"Event\":\"SparkListener" + type + "\"," + new Gson().toJson(members).substring(1));
  }
}
