package io.multirail.lab.cluster;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import io.multirail.lab.Await;
import io.multirail.lab.LabException;
import io.multirail.lab.Project;
import io.multirail.lab.Running;
import io.multirail.lab.net.Host;
import io.multirail.lab.net.Pause;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * The benchmarks' {@code ShuffleConsole} on a cluster: a Spark application that runs checked jobs
 * on demand, one at a time. A wrong result, a failed job or a hang is a {@code LabException}.
 */
public final class Application implements AutoCloseable {
  private static final Duration JOB_LIMIT = Duration.ofMinutes(10);
  private static final Duration EXIT_LIMIT = Duration.ofMinutes(1);

  private final SparkCluster cluster;
  private final String name;
  private final Running driver;
  private final Set<String> written = new HashSet<>();

  /** Returns once every executor runs. The driver's log is saved under {@code name}. */
  public Application(SparkCluster cluster, String name, Map<String, String> conf) {
    this.cluster = cluster;
    this.name = name;
    driver =
        cluster
            .submit(conf)
            .args("--driver-java-options", SparkCluster.LIGHT_JVM)
            .args("--class", "io.multirail.benchmarks.read.ShuffleConsole", Project.benchmarksJar())
            .start();
    failedTasks();
  }

  public SparkCluster cluster() {
    return cluster;
  }

  /** Runs the map tasks, unless this shuffle is there already. Returns whether it was new. */
  public boolean write(Shuffle shuffle) {
    boolean isNew = written.add(shuffle.name());
    if (isNew) {
      run(shuffle.writeCommand());
    }
    return isNew;
  }

  /** Reads as many of the shuffle's {@linkplain Shuffle#waves waves} as asked. */
  public Read read(Shuffle shuffle, int waves) {
    startRead(shuffle, waves);
    return awaitRead();
  }

  public void startRead(Shuffle shuffle, int waves) {
    startRead(shuffle, IntStream.range(0, shuffle.reducers(waves)).boxed().collect(toList()));
  }

  /** Starts these reducers, in this order. */
  public void startRead(Shuffle shuffle, List<Integer> reducers) {
    List<Object> words = new ArrayList<>(List.of("read", shuffle.name()));
    words.addAll(reducers);
    send(words);
  }

  /** All its maps run on that host, and all its reducers will run on the others. */
  public void writeOn(Host host, Shuffle shuffle) {
    if (written.add(shuffle.name())) {
      List<Object> words = new ArrayList<>(shuffle.writeCommand());
      words.set(0, host.name());
      words.add(0, "writeon");
      run(words);
    }
  }

  public Read awaitRead() {
    return parse(driver.awaitLine(Application::isAnswer, JOB_LIMIT));
  }

  /** The started read, if it ends within the limit. */
  public Optional<Read> pollRead(Duration limit) {
    return driver.pollLine(Application::isAnswer, limit).map(Application::parse);
  }

  public void teraGen(long bytes, Path folder, int partitions) {
    run(List.of("teragen", bytes, folder, partitions));
  }

  public Duration teraSort(Path input, Path output, int partitions) {
    return timeOf(run(List.of("terasort", input, output, partitions)));
  }

  public void teraValidate(Path input, Path output) {
    run(List.of("teravalidate", input, output));
  }

  public void writeTpch(double scale, Path folder) {
    run(List.of("tpchtables", scale, folder));
  }

  public void openTpch(Path folder) {
    run(List.of("tpchopen", folder, TpchData.queriesJar()));
  }

  /** A hash of the query's rows. */
  public long tpchAnswer(int query) {
    return valueOf(run(List.of("tpch", query)));
  }

  /** The matches in the plan that the last query ran. */
  public long countInPlan(String regex) {
    return valueOf(run(List.of("plan", regex)));
  }

  public void setForQueries(String key, String value) {
    run(List.of("set", key, value));
  }

  public Duration tinyQueries(int count) {
    return timeOf(run(List.of("tiny", count)));
  }

  public Duration cache(long bytes, String storageLevel) {
    return timeOf(run(List.of("cache", bytes, storageLevel)));
  }

  /** Every cached block is read by an executor that does not hold it. */
  public Duration readCache() {
    String answer = run(List.of("readcache"));
    if (valueOf(answer) > 0) {
      throw new LabException("Cached blocks were computed again, and not fetched");
    }
    return timeOf(answer);
  }

  public void startReadingCache() {
    run(List.of("startreadcache"));
  }

  /** Drops the cache under the started read. Returns the records that it had to compute again. */
  public long dropCache() {
    return valueOf(run(List.of("dropcache")));
  }

  public Duration broadcast(long bytes) {
    startBroadcast(bytes);
    return awaitRead().time();
  }

  /** {@link #awaitRead} waits for its end. */
  public void startBroadcast(long bytes) {
    send(List.of("broadcast", bytes));
  }

  /** Scales to zero. No job can run afterwards. */
  public void releaseExecutors() {
    run(List.of("release"));
  }

  /** The driver's log so far. */
  public String log() {
    return driver.output();
  }

  public long failedTasks() {
    return valueOf(run(List.of("failures")));
  }

  /** Those that have succeeded so far. */
  public long mapTasks() {
    return valueOf(run(List.of("maptasks")));
  }

  /** {@link #awaitRead} then waits until that many executors have taken the places of others. */
  public void expectNewExecutors(int count) {
    send(List.of("newcomers", count));
  }

  /** One of the plugin's gauges, summed over the executors. */
  public long gauge(String gauge) {
    return valueOf(run(List.of("gauge", "multirail." + gauge)));
  }

  /** What the executors have sent through Spark's own transfer, by the kernel's count. */
  public long stockTransferBytes() {
    return cluster.fabric().workers().stream()
        .mapToLong(worker -> worker.bytesSentFromPort(SparkCluster.STOCK_PORT))
        .sum();
  }

  /** Stops the driver and the executors. */
  public Pause pause() {
    List<ProcessHandle> processes = new ArrayList<>(List.of(driver.handle(), driver.child()));
    processes.addAll(cluster.executors());
    return new Pause(processes);
  }

  /** Also waits for the executors' end, which frees their ports for the next application. */
  @Override
  public void close() {
    try (driver) {
      driver.closeInput();
      Await.within(EXIT_LIMIT, () -> !driver.handle().isAlive());
    }
    cluster.fabric().lab().save("driver-" + name + ".log", driver.output());
    Await.until("the executors end", EXIT_LIMIT, () -> cluster.executors().isEmpty());
  }

  private String run(List<Object> words) {
    send(words);
    return driver.awaitLine(Application::isAnswer, JOB_LIMIT);
  }

  private void send(List<Object> words) {
    driver.send(words.stream().map(Object::toString).collect(joining("\t")));
  }

  private static boolean isAnswer(String line) {
    return line.matches("done \\d+ -?\\d+");
  }

  private static Read parse(String answer) {
    return new Read(timeOf(answer), valueOf(answer));
  }

  private static Duration timeOf(String answer) {
    return Duration.ofNanos(Long.parseLong(answer.split(" ", -1)[1]));
  }

  private static long valueOf(String answer) {
    return Long.parseLong(answer.split(" ", -1)[2]);
  }
}
