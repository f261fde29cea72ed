package io.multirail.cli.advise;

import java.util.HashSet;
import java.util.Optional;
import java.util.Set;

/** The tasks of one attempt of a stage. */
final class Work {
  String name = "(not in the log)";
  boolean isSql;
  int endedTasks;

  private final Set<String> hosts = new HashSet<>();
  private long startMillis = Long.MAX_VALUE;
  private long endMillis;
  private long taskMillis;
  private long waitMillis;
  private long remoteBytes;

  void add(Task task) {
    endedTasks++;
    if (task.millis() > 0) {
      startMillis = Math.min(startMillis, task.launchMillis);
      endMillis = Math.max(endMillis, task.finishMillis);
      taskMillis += task.millis();
    }
    if (task.remoteBytes > 0) {
      hosts.add(task.host);
      waitMillis += task.waitMillis;
      remoteBytes += task.remoteBytes;
    }
  }

  /** Empty if it fetched nothing. */
  Optional<Advice.Stage> describe(double wireMbps) {
    if (remoteBytes == 0 || taskMillis == 0) {
      return Optional.empty();
    }
    Advice.Stage stage = new Advice.Stage();
    stage.name = name;
    // A stage that waits for executors saves nothing meanwhile.
    stage.seconds = Math.min(endMillis - startMillis, taskMillis) / 1e3;
    stage.fetchWaitShare = (double) waitMillis / taskMillis;
    stage.remoteBytes = remoteBytes;
    stage.mbpsPerHost = remoteBytes * 8e-6 / hosts.size() / stage.seconds;
    Load load = new Load(stage.fetchWaitShare, stage.mbpsPerHost, wireMbps);
    stage.secondsSavedOnTwoWires = stage.seconds * load.shareSaved(2);
    stage.secondsSavedOnFourWires = stage.seconds * load.shareSaved(4);
    return Optional.of(stage);
  }
}
