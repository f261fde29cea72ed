package io.multirail.lab.compare;

import static java.util.stream.Collectors.toList;

import io.multirail.lab.Await;
import io.multirail.lab.LabException;
import io.multirail.lab.cluster.Application;
import io.multirail.lab.cluster.Shuffle;
import io.multirail.lab.cluster.SparkCluster;
import io.multirail.lab.cluster.SparkOptions;
import io.multirail.lab.net.Fabric;
import io.multirail.lab.net.Host;
import io.multirail.lab.net.Lab;
import io.multirail.lab.net.Nic;
import io.multirail.lab.net.Traffic;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/**
 * Gives each contender a new application for each retirement, since that changes where blocks lie.
 */
@Command(name = "uploads", description = "Times migration and replication against stock Spark.")
final class UploadsCommand implements Runnable {
  private static final Duration LIMIT = Duration.ofMinutes(10);
  private static final int REDUCERS = 8;

  /** More than Spark's RPC sends in the time that it takes to look. */
  private static final long FIRST_BYTES = 32 << 10;

  @Option(
      names = "--wires",
      converter = EqualRails.Parser.class,
      description = "Rails and their Mbit/s.")
  private EqualRails wires = new EqualRails(4, 50);

  @Option(names = "--mib", description = "What is migrated, and what is cached.")
  private int mib = 256;

  @Option(
      names = "--maps",
      description = "The map outputs that the migration is made of. An even number.")
  private int maps = 32;

  @Option(
      names = "--notice",
      description = "Seconds after which a retiring executor is killed; 0 leaves that out.")
  private int noticeSeconds = 10;

  @Mixin private final SparkOptions spark = new SparkOptions();

  @Override
  public void run() {
    if (mib < 8 || maps < 2 || maps % 2 != 0 || noticeSeconds < 0) {
      throw new LabException("Needs 8 MiB, an even number of maps, and a notice of 0 or more");
    }
    try (Lab lab = new Lab("uploads")) {
      SparkCluster cluster = spark.startCluster(Fabric.ofRails(lab, 2, wires.count));
      System.out.printf("%s; %d MiB in %d maps, on %s%n%n", spark, mib, maps, wires);
      System.out.printf(
          "| Contender | Caching with two copies, s | Migration, s | Map outputs that survive %d s |%n|---|--:|--:|--:|%n",
          noticeSeconds);
      for (Contender contender : List.of(Contender.STOCK, Contender.MULTIRAIL)) {
        Duration caching;
        Duration migration;
        try (Application application = start(cluster, contender)) {
          caching = cacheTwice(application);
          migration = migrate(application);
        }
        System.out.printf(
            "| %s | %.2f | %.2f | %s |%n",
            contender.title,
            caching.toMillis() / 1e3,
            migration.toMillis() / 1e3,
            noticeSeconds > 0 ? survivors(cluster, contender) + " of " + maps : "");
      }
    }
  }

  private Application start(SparkCluster cluster, Contender contender) {
    cluster.fabric().railNics().forEach(Nic::unshape);
    Map<String, String> conf =
        contender.isPlugin()
            ? spark.over(SparkCluster.pluginConf(Map.of("fallback", "false")))
            : new TreeMap<>();
    conf.putAll(SparkCluster.MIGRATION);
    conf.put("spark.storage.decommission.rddBlocks.enabled", "false");
    return new Application(cluster, contender + "-" + System.nanoTime(), conf);
  }

  private Duration cacheTwice(Application application) {
    application.cache((long) mib << 20, "MEMORY_ONLY_SER_2"); // Warms the JIT.
    application.dropCache();
    shape(application);
    Duration time = application.cache((long) mib << 20, "MEMORY_ONLY_SER_2");
    application.readCache();
    application.dropCache();
    return time;
  }

  /** From the first byte to the last, by the kernel's counters. */
  private Duration migrate(Application application) {
    Shuffle shuffle = write(application);
    Fabric fabric = application.cluster().fabric();
    Host retiring = fabric.workers().get(0);
    Traffic sent = Traffic.sentBy(fabric.railNames().stream().map(retiring::nic).collect(toList()));
    ProcessHandle executor = application.cluster().retire(retiring);
    Await.until("the first byte", LIMIT, () -> sent.bytes() > FIRST_BYTES);
    long firstNanos = System.nanoTime();
    long lastNanos = firstNanos;
    for (long before = sent.bytes();
        executor.isAlive() && System.nanoTime() - firstNanos < LIMIT.toNanos();
        Await.elapse(Duration.ofMillis(20))) {
      long now = sent.bytes();
      if (now - before > FIRST_BYTES) {
        before = now;
        lastNanos = System.nanoTime();
      }
    }
    if (recomputed(application, shuffle) > 0) {
      throw new LabException("A map task ran again");
    }
    return Duration.ofNanos(lastNanos - firstNanos);
  }

  private long survivors(SparkCluster cluster, Contender contender) {
    try (Application application = start(cluster, contender)) {
      Shuffle shuffle = write(application);
      ProcessHandle executor = cluster.retire(cluster.fabric().workers().get(0));
      Await.elapse(Duration.ofSeconds(noticeSeconds));
      executor.destroyForcibly();
      return maps - recomputed(application, shuffle);
    }
  }

  private Shuffle write(Application application) {
    Fabric fabric = application.cluster().fabric();
    Shuffle shuffle = Shuffle.of(maps, REDUCERS, (int) (((long) mib << 20) / maps / REDUCERS));
    fabric.railNics().forEach(Nic::unshape);
    application.writeOn(fabric.workers().get(0), shuffle);
    shape(application);
    return shuffle;
  }

  private long recomputed(Application application, Shuffle shuffle) {
    application.cluster().fabric().railNics().forEach(Nic::unshape);
    application.expectNewExecutors(1);
    application.awaitRead();
    application.read(shuffle, shuffle.waves());
    return application.mapTasks() - maps;
  }

  private void shape(Application application) {
    application
        .cluster()
        .fabric()
        .workers()
        .forEach(worker -> wires.shape(worker, Contender.MULTIRAIL));
  }
}
