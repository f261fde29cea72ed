package io.multirail.spark.fetch;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.TaskContext;
import org.apache.spark.network.shuffle.BlockStoreClient;
import org.apache.spark.util.TaskCompletionListener;

/** Gives each task a client. Spark cannot cancel a fetch, so the task's end does. */
public final class TaskClients {
  private final RailFetcher shared;
  private final BlockStoreClient stock;
  private final Map<TaskContext, RailClient> clients = new ConcurrentHashMap<>();

  public TaskClients(RailFetcher shared, BlockStoreClient stock) {
    this.shared = shared;
    this.stock = stock;
  }

  /**
   * Spark calls a task's listeners in reverse, so after this the fetches outlast every listener
   * that the task's readers add.
   */
  public void prepare() {
    TaskContext task = TaskContext.get();
    if (task != null) {
      clientOf(task);
    }
  }

  /** For a thread about to fetch. Without a running task, its fetches go on to their end. */
  public RailClient fetching() {
    TaskContext task = TaskContext.get();
    if (task != null) {
      RailClient client = clientOf(task);
      if (client.activate()) {
        return client;
      }
    }
    return new RailClient(shared, stock);
  }

  private RailClient clientOf(TaskContext task) {
    RailClient known = clients.get(task);
    if (known != null) {
      return known;
    }
    RailClient client = new RailClient(shared, stock);
    known = clients.putIfAbsent(task, client);
    if (known != null) {
      return known;
    }
    // Runs at once if the task has ended.
    task.addTaskCompletionListener(
        (TaskCompletionListener)
            ended -> {
              clients.remove(task);
              client.close();
            });
    return client;
  }
}
