package io.multirail.lab.compare;

import io.multirail.lab.LabException;
import io.multirail.lab.cluster.SparkCluster;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import picocli.CommandLine.Option;

/** What {@code many-peers} measures, and for how long. */
final class PeerOptions {
  private static final List<Contender> TAKING_PART = List.of(Contender.STOCK, Contender.MULTIRAIL);

  @Option(names = "--peers", split = ",", paramLabel = "N", description = "Numbers of peers.")
  List<Integer> peers = List.of(30, 300, 1000);

  @Option(names = "--block-kib", split = ",", paramLabel = "KIB", description = "Block sizes.")
  List<Integer> blockKib = List.of(8, 64, 1024);

  @Option(names = "--contenders", split = ",", paramLabel = "NAME", description = "Only these.")
  List<Contender> contenders = TAKING_PART;

  @Option(names = "--tasks", description = "Task threads of the fetching process.")
  int tasks = 4;

  @Option(names = "--seconds", description = "Length of a slot.")
  double seconds = 1;

  @Option(names = "--repeats", description = "Measured slots of each contender in each cell.")
  int repeats = 5;

  @Option(names = "--warmup-seconds", description = "Unmeasured load on each new pair of JVMs.")
  double warmupSeconds = 15;

  @Option(names = "--spark", description = "The Spark release.")
  String sparkVersion = SparkCluster.DEFAULT_VERSION;

  @Option(
      names = "--conf",
      paramLabel = "KEY=VALUE",
      description = "A setting of the engine at both ends, by its name in Spark.")
  Map<String, String> conf = new TreeMap<>();

  void check() {
    if (!TAKING_PART.containsAll(contenders)) {
      throw new LabException("The contenders of many-peers are " + TAKING_PART);
    }
    if (peers.stream().anyMatch(count -> count < 1) || tasks < 1 || repeats < 1) {
      throw new LabException("--peers, --tasks and --repeats must be at least 1");
    }
    if (!(seconds >= 0.1 && warmupSeconds >= 0)) {
      throw new LabException("--seconds must be at least 0.1, and --warmup-seconds at least 0");
    }
  }

  @Override
  public String toString() {
    return "--tasks "
        + tasks
        + " --seconds "
        + seconds
        + " --repeats "
        + repeats
        + " --warmup-seconds "
        + warmupSeconds;
  }
}
