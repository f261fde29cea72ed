package io.multirail.cli.advise;

import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.PriorityQueue;

/**
 * Adds up what more bandwidth would save at each moment, from the tasks that ran then. So tasks
 * side by side save their time once, and no lost event can stretch what is known of the others.
 */
final class Timeline {
  /**
   * Tasks are logged as they end. One that outlasts half as many others counts only from then on.
   */
  private static final int MAX_EDGES = 100_000;

  /** A longer time without a task is a server's wait for work, and not a job's. */
  private static final long IDLE_MILLIS = 60_000;

  private static final class Edge {
    final Task task;
    final int change;
    final long millis;

    Edge(Task task, int change, long millis) {
      this.task = task;
      this.change = change;
      this.millis = millis;
    }
  }

  double secondsSavedOnTwoWires;
  double secondsSavedOnFourWires;

  /** The waits that the wires' speed does not explain. */
  double secondsForDisks;

  double idleSeconds;
  double workingSeconds;
  double taskSeconds;

  private final PriorityQueue<Edge> edges =
      new PriorityQueue<>(
          Comparator.<Edge>comparingLong(edge -> edge.millis)
              .thenComparingInt(edge -> -edge.change));
  private final Map<String, Integer> fetchersByHost = new HashMap<>();
  private long nowMillis;
  private int running;
  private double waiting;
  private double mbps;

  /** A host's speed in the run, or 0 if unknown. */
  double wireMbps;

  void add(Task task) {
    if (task.millis() > 0) {
      taskSeconds += task.millis() / 1e3;
      edges.add(new Edge(task, 1, task.launchMillis));
      edges.add(new Edge(task, -1, task.finishMillis));
    }
    while (edges.size() > MAX_EDGES) {
      pass(edges.remove());
    }
  }

  /** Once all tasks have been added. */
  void finish(long startMillis, long endMillis) {
    nowMillis = nowMillis == 0 ? startMillis : nowMillis;
    while (!edges.isEmpty()) {
      pass(edges.remove());
    }
    advanceTo(endMillis);
  }

  private void pass(Edge edge) {
    advanceTo(edge.millis);
    Task task = edge.task;
    running += edge.change;
    waiting += edge.change * (double) task.waitMillis / task.millis();
    mbps += edge.change * task.remoteBytes * 8e-3 / task.millis();
    if (task.remoteBytes > 0) {
      fetchersByHost.merge(
          task.host, edge.change, (count, change) -> count + change == 0 ? null : count + change);
    }
  }

  private void advanceTo(long millis) {
    long passed = nowMillis == 0 ? 0 : Math.max(0, millis - nowMillis);
    double seconds = passed / 1e3;
    nowMillis = Math.max(nowMillis, millis);
    if (running == 0) {
      idleSeconds += passed > IDLE_MILLIS ? seconds : 0;
      return;
    }
    workingSeconds += seconds;
    if (!fetchersByHost.isEmpty()) {
      Load load = new Load(waiting / running, mbps / fetchersByHost.size(), wireMbps);
      secondsSavedOnTwoWires += seconds * load.shareSaved(2);
      secondsSavedOnFourWires += seconds * load.shareSaved(4);
      secondsForDisks += seconds * load.shareForDisks();
    }
  }
}
