package io.multirail.cli.advise;

import io.multirail.cli.output.Output;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code multirail advise}. */
@Command(
    name = "advise",
    description = "Read Spark's event logs, and say what more bandwidth would save.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class AdviseCommand implements Callable<Integer> {
  @Mixin private Output out = new Output();

  @Parameters(
      paramLabel = "PATH",
      arity = "1..*",
      description = "An event log, or a folder of them.")
  private List<String> paths;

  @Option(
      names = "--wire-mbps",
      paramLabel = "N",
      description =
          "The speed of a host's network in those runs, so that waits for disks are not counted.")
  private double wireMbps;

  @Option(
      names = "--top",
      paramLabel = "N",
      description = "How many applications to list, and stages of each. Default: ${DEFAULT-VALUE}.")
  private int top = 20;

  @Override
  public Integer call() throws IOException {
    if (top < 1 || !(wireMbps >= 0)) {
      throw new IllegalArgumentException("--top must be 1 or more, and --wire-mbps 0 or more");
    }
    Map<Path, LogFiles> logs = new LinkedHashMap<>();
    for (String path : paths) {
      LogFiles.under(local(path))
          .forEach(log -> logs.put(log.path.toAbsolutePath().normalize(), log));
    }
    AdviceReport report = new AdviceReport();
    for (LogFiles log : logs.values()) {
      try {
        if (log.isPipeOrDevice() && !paths.equals(List.of(log.path.toString()))) {
          throw new IOException(
              "it is a pipe or a device, which is read only if it is named alone");
        }
        report.add(Analysis.of(log, wireMbps, top), top);
      } catch (IOException e) {
        report.skipped.put(log.path.toString(), String.valueOf(e.getMessage()));
      }
    }
    if (report.applications.isEmpty()) {
      throw new IllegalArgumentException(
          report.skipped.entrySet().stream()
              .map(each -> each.getKey() + " cannot be read: " + each.getValue())
              .findFirst()
              .orElse(String.join(", ", paths) + " holds no event log"));
    }
    out.print(report, () -> report.print(out));
    return 0;
  }

  private static Path local(String path) {
    String local = path.replaceFirst("^file:(//)?", "");
    if (local.matches("\\w+://.*")) {
      throw new IllegalArgumentException(
          path + " is not on this host; copy it here, as with `hdfs dfs -get`");
    }
    return Path.of(local);
  }
}
