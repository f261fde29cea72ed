package io.multirail.lab.release;

import io.multirail.lab.Command;
import io.multirail.lab.Prerequisites;
import io.multirail.lab.Project;
import io.multirail.lab.Result;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** The latest release, as {@code lab/fetch/last-release} builds it. */
public record LastRelease(Path home) {
  public static final String VERSION = "0.1.0";
  private static final int NO_HISTORY = 3;

  /** Skips the calling test if git's history does not hold the release. */
  public static LastRelease require() {
    Result result =
        Command.of(Project.root().resolve("lab/fetch/last-release")).run(Duration.ofMinutes(15));
    Prerequisites.require(result.exitCode() != NO_HISTORY, result.output());
    String output = result.checked();
    return new LastRelease(Path.of(output.substring(output.lastIndexOf('\n') + 1)));
  }

  public Path classes(String module) {
    return home.resolve(module).resolve("target/classes");
  }

  /** Its engine and TCP transport, the libraries that it shipped with, and its own lab programs. */
  List<Path> engine() {
    return List.of(
        classes("striping"),
        classes("tcp-transport"),
        home.resolve("cli/target/dependency/*"),
        classes("lab"),
        home.resolve("lab/target/test-classes"));
  }

  Path sparkJar() {
    return home.resolve("shuffle-manager/target/multirail-spark-" + VERSION + ".jar");
  }

  public Path hadoopJar() {
    return home.resolve("hadoop-shuffle/target/multirail-hadoop-" + VERSION + ".jar");
  }

  Path cliJar() {
    return home.resolve("cli/target/multirail-cli-" + VERSION + ".jar");
  }

  public List<Path> engineWithVerbs() {
    return Stream.concat(engine().stream(), Stream.of(classes("rdma-transport"))).toList();
  }
}
