package io.multirail.lab.chaos;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.multirail.lab.Await;
import io.multirail.lab.LabException;
import io.multirail.lab.cluster.Application;
import io.multirail.lab.cluster.SparkCluster;
import io.multirail.lab.cluster.SparkOptions;
import io.multirail.lab.net.Fabric;
import io.multirail.lab.net.Host;
import io.multirail.lab.net.Lab;
import io.multirail.lab.net.Traffic;
import java.time.Duration;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Faults on the rails of a real Spark cluster, with no fallback to hide behind. */
@Command(
    name = "chaos",
    description =
        "Inflicts seeded faults under checked shuffles. Fails on a wrong result, a hang, a failed"
            + " task or a leak.")
public final class ChaosCommand implements Runnable {
  private static final Map<String, String> SETTINGS =
      Map.of(
          "exclude",
          Fabric.MANAGEMENT,
          "fallback",
          "false",
          "idleTimeout",
          "10s",
          "hostFile",
          Fault.HOST_FILE);

  /** Time for idle connections to close and for leases to expire. */
  private static final Duration SETTLING = Duration.ofSeconds(90);

  @Option(names = "--faults", description = "How many.")
  private int faults = 200;

  @Option(names = "--seed", description = "Decides the faults and their times.")
  private long seed = 1;

  @Option(
      names = "--retire-every",
      paramLabel = "FAULTS",
      description = "How often an executor retires; 0 is never.")
  private int faultsPerRetirement = 50;

  @Mixin private final SparkOptions spark = new SparkOptions();

  @Override
  public void run() {
    try (Lab lab = new Lab("chaos")) {
      System.out.println("Logs are in " + lab.directory());
      Fabric fabric = Fabric.withManagement(lab, FaultPlan.WORKERS, FaultPlan.RAILS);
      SparkCluster cluster = spark.startCluster(fabric);
      Map<String, String> conf = SparkCluster.pluginConf(SETTINGS);
      conf.putAll(Holdings.conf());
      conf.putAll(SparkCluster.MIGRATION);
      // A server keeps a connection whose end it never saw for this long, plus the idle timeout.
      conf.put("spark.network.timeout", "40s");
      conf.put("spark.network.timeoutInterval", "20s");
      try (Application application = new Application(cluster, "chaos", spark.over(conf))) {
        Workload workload = new Workload(application);
        fabric.shape(Collections.nCopies(FaultPlan.RAILS, Fault.HEALTHY_MBPS));
        long mapTasks = application.mapTasks();
        Traffic traffic = Traffic.receivedBy(fabric.railNics());
        inflictAll(cluster, workload);
        System.out.printf(
            "%d faults of seed %d: %s. The rails carried %d MiB, as %s.%n",
            faults, seed, workload, traffic.bytes() >> 20, traffic.shares());
        if (application.mapTasks() > mapTasks) {
          throw new LabException("A map task ran again");
        }
        checkAftermath(application);
      }
    }
    System.out.println("No wrong result, no hang, no failed task and no leak.");
  }

  private void inflictAll(SparkCluster cluster, Workload workload) {
    NavigableMap<Long, Runnable> remedies = new TreeMap<>();
    long originNanos = System.nanoTime();
    workload.startRead();
    List<Fault> plan = FaultPlan.draw(seed, faults);
    try {
      for (int i = 0; i < plan.size(); i++) {
        Fault fault = plan.get(i);
        long startNanos = originNanos + MILLISECONDS.toNanos(fault.startMillis);
        remedy(remedies.headMap(startNanos, true), workload);
        workload.keepReadingUntil(startNanos);
        List<Host> workers = cluster.fabric().workers();
        if (faultsPerRetirement > 0 && i % faultsPerRetirement == faultsPerRetirement / 2) {
          workload.retireNext(workers.get(i / faultsPerRetirement % workers.size()));
        }
        if (fault.needsExecutor() && workload.isChangingExecutor(workers.get(fault.worker))) {
          continue;
        }
        System.out.printf(
            "%s %3d %s%n",
            LocalTime.now(ZoneId.systemDefault()).truncatedTo(ChronoUnit.MILLIS), i + 1, fault);
        // The added nanoseconds keep apart faults that end together.
        remedies.put(
            originNanos + MILLISECONDS.toNanos(fault.endMillis) + i, fault.inflict(cluster));
      }
      remedy(remedies, workload);
    } finally {
      remedies.values().forEach(Runnable::run);
    }
    workload.finishRead();
  }

  private static void remedy(NavigableMap<Long, Runnable> due, Workload workload) {
    while (!due.isEmpty()) {
      workload.keepReadingUntil(due.firstKey());
      due.pollFirstEntry().getValue().run();
    }
  }

  private static void checkAftermath(Application application) {
    long failedTasks = application.failedTasks();
    if (failedTasks > 0) {
      throw new LabException(failedTasks + " tasks failed");
    }
    long deadlineNanos = System.nanoTime() + SETTLING.toNanos();
    Map<String, Long> held = Holdings.transients(application);
    while (held.values().stream().anyMatch(count -> count != 0)) {
      if (System.nanoTime() - deadlineNanos > 0) {
        throw new LabException("Leaked: " + held);
      }
      System.out.println("Still held: " + held);
      Await.elapse(Duration.ofSeconds(6));
      held = Holdings.transients(application);
    }
    System.out.println("Held at the end: " + held + ", threads " + Holdings.threads(application));
  }
}
