package io.multirail.cli.advise;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import com.google.gson.Strictness;
import com.google.gson.stream.JsonReader;
import com.google.gson.stream.JsonToken;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.util.Set;
import java.util.function.BiConsumer;

/**
 * Reads the events of one file. A plan or a stack trace may be of any length, so only the members
 * that are needed are ever held.
 */
final class Events {
  static final String RAILS = "io.multirail.spark.internal.RailsEvent";

  static final String QUERY_START =
      "org.apache.spark.sql.execution.ui.SparkListenerSQLExecutionStart";

  private static final Set<String> WANTED_EVENTS =
      Set.of(
          "SparkListenerApplicationStart",
          "SparkListenerApplicationEnd",
          "SparkListenerEnvironmentUpdate",
          "SparkListenerExecutorRemoved",
          "SparkListenerStageSubmitted",
          "SparkListenerStageCompleted",
          "SparkListenerTaskEnd",
          QUERY_START,
          RAILS);

  private static final Set<String> WANTED_MEMBERS =
      Set.of(
          ("App Name,App ID,Timestamp,Stage Info,Stage ID,Stage Attempt ID,Stage Name,Task Info,"
                  + "Launch Time,Finish Time,Host,Task Metrics,Shuffle Read Metrics,Fetch Wait Time,"
                  + "Remote Bytes Read,formatVersion,summary,transfer,App Attempt ID,Spark Properties,"
                  + "Properties,spark.job.description,spark.sql.execution.id,Number of Tasks,Failure Reason,"
                  + "Removed Reason,Shuffle Write Metrics,Shuffle Records Written,Total Records Read,"
                  + "executionId,description,"
                  + String.join(",", Deployment.SETTINGS))
              .split(","));

  /** Our own records are of bounded size. */
  private static final Set<String> WHOLE_MEMBERS = Set.of("incident", "stage");

  private Events() {}

  /** Throws where the file breaks off, after handing over all whole events before that. */
  static void read(InputStream in, BiConsumer<String, JsonObject> each) throws IOException {
    JsonReader json = new JsonReader(new InputStreamReader(in, UTF_8));
    // Which allows one object after another.
    json.setStrictness(Strictness.LENIENT);
    // A plan nests deeper with each join.
    json.setNestingLimit(Integer.MAX_VALUE);
    while (json.peek() != JsonToken.END_DOCUMENT) {
      json.beginObject();
      if (!json.nextName().equals("Event")) {
        throw new IOException("a record does not begin with its event's name");
      }
      String type = json.nextString();
      boolean wanted = WANTED_EVENTS.contains(type);
      JsonObject event = restOfObject(json, wanted);
      if (wanted) {
        each.accept(type, event);
      }
    }
  }

  static JsonObject object(JsonObject parent, String name) {
    return parent.has(name) && parent.get(name).isJsonObject()
        ? parent.getAsJsonObject(name)
        : new JsonObject();
  }

  static long number(JsonObject parent, String name) {
    return parent.has(name) && parent.get(name).isJsonPrimitive()
        ? parent.get(name).getAsLong()
        : 0;
  }

  static String text(JsonObject parent, String name) {
    return parent.has(name) && parent.get(name).isJsonPrimitive()
        ? parent.get(name).getAsString()
        : "";
  }

  private static JsonObject restOfObject(JsonReader json, boolean wanted) throws IOException {
    JsonObject object = new JsonObject();
    while (json.hasNext()) {
      String name = json.nextName();
      if (!wanted || !(WANTED_MEMBERS.contains(name) || WHOLE_MEMBERS.contains(name))) {
        json.skipValue();
      } else if (json.peek() == JsonToken.BEGIN_OBJECT && !WHOLE_MEMBERS.contains(name)) {
        json.beginObject();
        object.add(name, restOfObject(json, true));
      } else {
        object.add(name, JsonParser.parseReader(json));
      }
    }
    json.endObject();
    return object;
  }
}
