package io.multirail.lab.compare;

import io.multirail.lab.cluster.Application;
import io.multirail.lab.cluster.SlowDisk;
import io.multirail.lab.cluster.SparkCluster;
import io.multirail.lab.cluster.SparkOptions;
import io.multirail.lab.net.Fabric;
import io.multirail.lab.net.Host;
import io.multirail.lab.net.Lab;
import io.multirail.lab.net.Nic;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A cluster of two workers and TeraSort's files, for one application after another. */
final class JobBench implements AutoCloseable {
  static final int WORKERS = 2;

  private static final int PARTITIONS_PER_SLOT = 8;
  private static final int DISK_MIB = 2048;

  final Fabric fabric;
  final SparkCluster cluster;
  private final Lab lab = new Lab("jobs");
  private final Path sortInput = lab.scratch().resolve("unsorted");
  private final Path sortOutput = lab.scratch().resolve("sorted");
  private final List<SlowDisk> disks = new ArrayList<>();
  private boolean hasSortInput;
  private int applications;

  JobBench(int rails, boolean bonded, SparkOptions spark, JobSizes sizes) {
    fabric =
        bonded ? Fabric.hashed(lab, WORKERS, rails) : Fabric.withDriverOnRails(lab, WORKERS, rails);
    if (sizes.cacheMib > 0) {
      fabric
          .workers()
          .forEach(
              worker -> disks.add(new SlowDisk(worker, DISK_MIB, (long) sizes.cacheMib << 20)));
    } else if (sizes.onDisk) {
      fabric.workers().forEach(this::shuffleOnDisk);
    }
    cluster = spark.startCluster(fabric);
  }

  /** On unshaped wires. */
  Application start(String name, Map<String, String> conf) {
    fabric.railNames().forEach(rail -> fabric.master().nic(rail).unshape());
    fabric.railNics().forEach(Nic::unshape);
    return new Application(cluster, ++applications + "-" + name, conf);
  }

  /** From now on the running executors' disks are slow, if the bench has such. */
  void slowDownDisks() {
    for (int i = 0; i < disks.size(); i++) {
      disks.get(i).confine(cluster.executors().get(i));
      disks.get(i).throttle(ColdRead.READS_PER_SECOND, 0);
    }
  }

  /** By an application of its own, which leaves the measured one cold. */
  void generateSortInput(long bytes) {
    if (!hasSortInput) {
      try (Application generator = start("teragen", Map.of())) {
        generator.teraGen(bytes, sortInput, partitions());
      }
      hasSortInput = true;
    }
  }

  Duration sort(Application application) {
    return application.teraSort(sortInput, sortOutput, partitions());
  }

  void validateSort(Application application) {
    application.teraValidate(sortInput, sortOutput);
    fabric.master().command("rm", "-r", sortOutput).output(Duration.ofMinutes(1));
  }

  @Override
  public void close() {
    lab.close();
  }

  /** The mount is the worker's own, and ends with it. */
  private void shuffleOnDisk(Host worker) {
    Path folder = worker.shuffleFolder();
    Path onDisk = lab.directory().resolve(worker.name() + "-disk");
    worker.command("mkdir", "-p", folder, onDisk).output(Duration.ofMinutes(1));
    worker.command("mount", "--bind", onDisk, folder).output(Duration.ofMinutes(1));
  }

  private int partitions() {
    return PARTITIONS_PER_SLOT * cluster.slots();
  }
}
