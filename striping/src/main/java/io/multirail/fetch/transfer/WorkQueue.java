package io.multirail.fetch.transfer;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One peer's unfinished batches: oldest first within a task, and tasks in turn. The task nearest to
 * its end gets longer turns, so that tasks finish one after another, and the wires have the next
 * one's work while Spark replaces it.
 */
final class WorkQueue {
  static final int MAX_OPEN_BATCHES_PER_TASK = 8;
  private static final long TURN_BYTES = 8L << 20;
  private static final int MAX_TURNS_IN_A_ROW = 8;

  private static final class Task {
    final TaskTally key;
    final List<Batch> admitted = new ArrayList<>();
    final ArrayDeque<Batch> waiting = new ArrayDeque<>();
    long turnBytes;
    int turnsInARow;

    Task(TaskTally key) {
      this.key = key;
    }

    long backlogBytes(int unopenedBytes) {
      long bytes = 0;
      for (int i = 0; i < admitted.size(); i++) {
        bytes += admitted.get(i).isOpened() ? admitted.get(i).unaskedBytes() : unopenedBytes;
      }
      return bytes;
    }
  }

  private final List<Task> tasks = new ArrayList<>();

  boolean isEmpty() {
    return tasks.isEmpty();
  }

  void add(Batch batch) {
    Task task = taskOf(batch);
    (task.admitted.size() < MAX_OPEN_BATCHES_PER_TASK ? task.admitted : task.waiting).add(batch);
  }

  void remove(Batch batch) {
    Task task = taskOf(batch);
    if (!task.admitted.remove(batch)) {
      task.waiting.remove(batch);
    } else if (!task.waiting.isEmpty()) {
      task.admitted.add(task.waiting.remove());
    }
    if (task.admitted.isEmpty()) {
      tasks.remove(task);
    }
  }

  /** The batch that is first in turn among those that match. */
  @Nullable Batch first(Predicate<Batch> wanted) {
    for (int i = 0; i < tasks.size(); i++) {
      List<Batch> batches = tasks.get(i).admitted;
      for (int j = 0; j < batches.size(); j++) {
        if (wanted.test(batches.get(j))) {
          return batches.get(j);
        }
      }
    }
    return null;
  }

  void onAsked(Batch batch, int bytes) {
    Task task = taskOf(batch);
    task.turnBytes += bytes;
    if (task.turnBytes < TURN_BYTES) {
      return;
    }
    task.turnBytes = 0;
    if (++task.turnsInARow == MAX_TURNS_IN_A_ROW || !isNearestToItsEnd(task)) {
      task.turnsInARow = 0;
      tasks.remove(task);
      tasks.add(task);
    }
  }

  /** The bytes not yet asked for, taking each batch of unknown size as {@code unopenedBytes}. */
  long backlogBytes(int unopenedBytes) {
    long bytes = 0;
    for (int i = 0; i < tasks.size(); i++) {
      bytes += tasks.get(i).backlogBytes(unopenedBytes);
    }
    return bytes;
  }

  List<Batch> all() {
    List<Batch> all = new ArrayList<>();
    for (Task task : tasks) {
      all.addAll(task.admitted);
      all.addAll(task.waiting);
    }
    return all;
  }

  List<Batch> allOf(TaskTally task) {
    List<Batch> all = all();
    all.removeIf(batch -> !batch.fetch.task.equals(task));
    return all;
  }

  private boolean isNearestToItsEnd(Task task) {
    long own = task.backlogBytes(0);
    return tasks.stream()
        .mapToLong(other -> other.backlogBytes(0))
        .allMatch(bytes -> bytes == 0 || bytes >= own);
  }

  private Task taskOf(Batch batch) {
    for (int i = 0; i < tasks.size(); i++) {
      if (tasks.get(i).key.equals(batch.fetch.task)) {
        return tasks.get(i);
      }
    }
    Task task = new Task(batch.fetch.task);
    tasks.add(task);
    return task;
  }
}
