package io.multirail.lab.compare;

import io.multirail.lab.LabException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import picocli.CommandLine.Option;

/** How much work each job is. */
final class JobSizes {
  @Option(
      names = "--mib",
      description = "What TeraSort sorts. Caches and broadcasts have a quarter.")
  int mib = 1024;

  @Option(names = "--scale", description = "Of the TPC-H tables.")
  double scale = 1;

  @Option(names = "--queries", split = ",", paramLabel = "N", description = "Of TPC-H, 1 to 22.")
  List<Integer> queries = List.of(3, 5, 9, 10);

  @Option(
      names = "--cold-disk",
      paramLabel = "MIB",
      description = "Each worker shuffles on a throttled disk, with this much cache.")
  int cacheMib;

  @Option(
      names = "--on-disk",
      description = "Shuffle files lie on the checkout's file system, and not in memory.")
  boolean onDisk;

  @Option(
      names = "--all-conf",
      paramLabel = "KEY=VALUE",
      description = "A further Spark setting for every contender.")
  Map<String, String> conf = new TreeMap<>();

  long sortedBytes() {
    return (long) mib << 20;
  }

  long storedBytes() {
    return sortedBytes() / 4;
  }

  void check() {
    if (mib < 8 || !(scale > 0) || queries.stream().anyMatch(query -> query < 1 || query > 22)) {
      throw new LabException("Needs 8 MiB, a positive scale, and queries from 1 to 22");
    }
    if (cacheMib > 0 && onDisk) {
      throw new LabException("--cold-disk and --on-disk both place the shuffle files; give one");
    }
  }

  @Override
  public String toString() {
    String numbers = queries.stream().map(Object::toString).collect(Collectors.joining(","));
    return "--mib "
        + mib
        + " --scale "
        + scale
        + " --queries "
        + numbers
        + (cacheMib > 0 ? " --cold-disk " + cacheMib : "")
        + (onDisk ? " --on-disk" : "")
        + conf.entrySet().stream()
            .map(entry -> " --all-conf " + entry)
            .collect(Collectors.joining());
  }
}
