package io.multirail.lab.peers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;

/**
 * Runs reduce tasks on demand. The arguments are a layout, the serving host, whether to use the
 * rails, and the number of task threads.
 *
 * <p>A line of input is {@code PEERS NANOS WHOLE}: run tasks over that many peers for that long,
 * and if {@code WHOLE} is true, at least one whole task on each thread. The answer is {@code done
 * BYTES NANOS}, or {@code failed REASON}, after which the process is of no further use.
 */
public final class FetchingMain {
  public static final String DONE = "done ";
  public static final String FAILED = "failed ";

  private FetchingMain() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    Layout layout = Layout.fromArguments(args);
    int tasks = Integer.parseInt(args[4]);
    ExecutorService threads = Executors.newFixedThreadPool(tasks);
    try (BlockClient client =
            Boolean.parseBoolean(args[3])
                ? new RailsClient(layout.peers, args[2])
                : new StockClient(layout.peers);
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8))) {
      List<Reducer> reducers = new ArrayList<>();
      for (int i = 0; i < tasks; i++) {
        reducers.add(new Reducer(client, layout, i));
      }
      for (String line = input.readLine(); line != null; line = input.readLine()) {
        System.out.println(answer(line.split(" ", -1), reducers, threads));
      }
    } finally {
      threads.shutdownNow();
    }
  }

  private static String answer(String[] words, List<Reducer> reducers, ExecutorService threads)
      throws InterruptedException {
    int peers = Integer.parseInt(words[0]);
    long nanos = Long.parseLong(words[1]);
    boolean whole = Boolean.parseBoolean(words[2]);
    long start = System.nanoTime();
    BooleanSupplier inTime = () -> System.nanoTime() - start < nanos;
    CompletionService<Long> ended = new ExecutorCompletionService<>(threads);
    for (Reducer reducer : reducers) {
      Future<Long> unused = ended.submit(() -> runTasks(reducer, peers, whole, inTime));
    }
    try {
      long bytes = 0;
      for (int i = 0; i < reducers.size(); i++) {
        bytes += ended.take().get();
      }
      return DONE + bytes + " " + (System.nanoTime() - start);
    } catch (ExecutionException e) {
      e.printStackTrace();
      return FAILED + e.getCause();
    }
  }

  private static long runTasks(Reducer reducer, int peers, boolean whole, BooleanSupplier inTime)
      throws IOException, InterruptedException {
    long bytes = whole ? reducer.runTask(peers, () -> true) : 0;
    while (inTime.getAsBoolean()) {
      bytes += reducer.runTask(peers, inTime);
    }
    return bytes;
  }
}
