package io.multirail.lab.chaos;

import io.multirail.lab.LabException;
import io.multirail.lab.cluster.Application;
import io.multirail.lab.net.Host;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** What the executors hold for the plugin, by its own gauges and by the kernel's account. */
final class Holdings {
  private static final List<String> GAUGES =
      List.of(
          "memoryBytes",
          "spillFiles",
          "unfinishedBatches",
          "outgoingConnections",
          "acceptedConnections",
          "leases",
          "openFiles");
  private static final String THREAD_PREFIX = "multirail";

  private Holdings() {}

  /** Has the executors write their gauges to files. A job that asked would use the rails itself. */
  static Map<String, String> conf() {
    String sink = "spark.metrics.conf.executor.sink.csv.";
    return Map.of(
        sink + "class", "org.apache.spark.metrics.sink.CsvSink",
        sink + "period", "5",
        sink + "directory", ".");
  }

  /** Once the executors have been idle for long enough, all of these should be zero. */
  static Map<String, Long> transients(Application application) {
    Map<String, Long> counts = new TreeMap<>();
    GAUGES.forEach(gauge -> counts.put(gauge, lastReported(application, gauge)));
    counts.put("rail sockets", railSockets(application));
    counts.put("open shuffle files", count(application, "fd", Holdings::isShuffleFile));
    return counts;
  }

  static long threads(Application application) {
    return count(
        application,
        "task",
        task -> Files.readString(task.resolve("comm")).startsWith(THREAD_PREFIX));
  }

  private static long lastReported(Application application, String gauge) {
    long sum = 0;
    for (Host worker : application.cluster().fabric().workers()) {
      try (Stream<Path> files = Files.walk(worker.directory())) {
        Path file =
            files
                .filter(each -> each.toString().endsWith(".multirail.usage." + gauge + ".csv"))
                .max(Comparator.comparingLong(each -> each.toFile().lastModified()))
                .orElseThrow(() -> new LabException(worker + " reports no " + gauge));
        String rows = Files.readString(file).strip();
        sum += Long.parseLong(rows.substring(rows.lastIndexOf(',') + 1));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return sum;
  }

  /** Those that a process owns: the kernel may keep closed ones for a while. */
  private static long railSockets(Application application) {
    long sockets = 0;
    for (Host worker : application.cluster().fabric().workers()) {
      for (String rail : application.cluster().fabric().railNames()) {
        String listing =
            worker.configure("ss -Htnp state connected src " + worker.nic(rail).address());
        sockets += listing.lines().filter(line -> line.contains("users:")).count();
      }
    }
    return sockets;
  }

  private static boolean isShuffleFile(Path descriptor) throws IOException {
    return Files.readSymbolicLink(descriptor).toString().contains("/blockmgr-");
  }

  private static long count(
      Application application, String procFolder, DirectoryStream.Filter<Path> filter) {
    List<ProcessHandle> executors = application.cluster().executors();
    if (executors.size() != FaultPlan.WORKERS) {
      throw new LabException("An executor has died");
    }
    long count = 0;
    for (ProcessHandle executor : executors) {
      try (DirectoryStream<Path> entries =
          Files.newDirectoryStream(Path.of("/proc/" + executor.pid(), procFolder))) {
        for (Path entry : entries) {
          count += accepts(filter, entry) ? 1 : 0;
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return count;
  }

  private static boolean accepts(DirectoryStream.Filter<Path> filter, Path entry)
      throws IOException {
    try {
      return filter.accept(entry);
    } catch (NoSuchFileException goneMeanwhile) {
      return false;
    }
  }
}
