package io.multirail.lab.compare;

import static java.util.stream.Collectors.toList;

import io.multirail.lab.LabException;
import io.multirail.lab.Running;
import io.multirail.lab.cluster.Application;
import io.multirail.lab.cluster.Read;
import io.multirail.lab.cluster.SlowDisk;
import io.multirail.lab.cluster.SparkCluster;
import io.multirail.lab.cluster.SparkOptions;
import io.multirail.lab.net.Fabric;
import io.multirail.lab.net.Host;
import io.multirail.lab.net.Lab;
import io.multirail.lab.net.Pause;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * One contender's application, whose maps all lie on one worker's slow disk, and whose reducers all
 * run on the other. So every block is remote, as in a large cluster. Between reads its processes
 * are stopped.
 */
final class ColdBed {
  static final long CACHE_BYTES = 96 << 20;
  private static final int DISK_MIB = 1024;
  private static final int SERVICE_PORT = 7337;
  private static final int WARM_UPS = 2;

  private final Contender contender;
  private final Host server;
  private final SlowDisk disk;
  private final Application application;
  private final boolean byService;
  private Pause pause;

  /** It ends with the lab. */
  ColdBed(
      Lab lab, Contender contender, boolean byService, List<ColdRead> reads, SparkOptions spark) {
    this.contender = contender;
    this.byService = byService;
    Fabric fabric = Fabric.ofRails(lab, 2, 2);
    server = fabric.workers().get(0);
    disk = new SlowDisk(server, DISK_MIB, CACHE_BYTES);
    Map<String, String> conf = contender.prepare(fabric, spark);
    conf.put("spark.network.timeout", "30min");
    conf.put("spark.shuffle.service.enabled", Boolean.toString(byService));
    SparkCluster cluster = spark.startCluster(fabric);
    List<Running> services =
        byService
            ? fabric.workers().stream().map(cluster::startService).collect(toList())
            : List.of();
    services.forEach(
        service -> service.awaitLine(line -> line.contains(" advertises "), Duration.ofMinutes(1)));
    application = new Application(cluster, contender.toString(), conf);
    lab.onClose(application::close);
    for (ColdRead read : reads) {
      application.writeOn(server, read.shuffle());
    }
    for (int i = 0; i < WARM_UPS; i++) {
      application.read(reads.get(0).shuffle(), reads.get(0).shuffle().waves());
    }
    disk.confine(byService ? services.get(0).child() : cluster.executors().get(0));
    if (byService) {
      disk.makeFilesForeign();
    }
    pause = application.pause();
    lab.onClose(() -> pause.resume());
  }

  Outcome read(ColdRead work, long seed) {
    disk.chill();
    disk.throttle(ColdRead.READS_PER_SECOND, work.bytesPerSecond());
    long reads = disk.reads();
    long bytes = disk.readBytes();
    long stockBytes = stockBytes();
    pause.resume();
    try {
      application.startRead(work.shuffle(), work.reducers(seed));
      Read read = application.awaitRead();
      Trial.requireClean(application, contender, stockBytes() - stockBytes, read.remoteBytes());
      if (read.remoteBytes() < work.shuffle().bytes() / 8) {
        throw new LabException("The reducers ran beside their maps");
      }
      return new Outcome(
          Sample.seconds(read.time()),
          (double) (disk.reads() - reads) / work.blocks(),
          (double) (disk.readBytes() - bytes) / (double) read.remoteBytes());
    } finally {
      pause = application.pause();
    }
  }

  private long stockBytes() {
    return byService ? server.bytesSentFromPort(SERVICE_PORT) : application.stockTransferBytes();
  }

  /** What one read took. */
  static final class Outcome {
    final double seconds;
    final double readsPerBlock;
    final double bytesPerByte;

    Outcome(double seconds, double readsPerBlock, double bytesPerByte) {
      this.seconds = seconds;
      this.readsPerBlock = readsPerBlock;
      this.bytesPerByte = bytesPerByte;
    }
  }
}
