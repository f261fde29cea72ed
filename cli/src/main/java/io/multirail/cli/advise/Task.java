package io.multirail.cli.advise;

import static io.multirail.cli.advise.Events.number;
import static io.multirail.cli.advise.Events.object;
import static io.multirail.cli.advise.Events.text;

import com.google.gson.JsonObject;

/** One attempt of a task, as its end tells it. Immutable. */
final class Task {
  final String host;
  final long launchMillis;
  final long finishMillis;
  final long remoteBytes;

  /** For other hosts' blocks. */
  final long waitMillis;

  Task(JsonObject end) {
    JsonObject info = object(end, "Task Info");
    JsonObject read = object(object(end, "Task Metrics"), "Shuffle Read Metrics");
    host = text(info, "Host").intern();
    launchMillis = number(info, "Launch Time");
    finishMillis = number(info, "Finish Time");
    remoteBytes = number(read, "Remote Bytes Read");
    waitMillis = remoteBytes > 0 ? Math.min(number(read, "Fetch Wait Time"), millis()) : 0;
  }

  /** 0 for one that was lost before it started. */
  long millis() {
    return launchMillis > 0 ? Math.max(0, finishMillis - launchMillis) : 0;
  }
}
