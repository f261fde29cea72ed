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

  /** Its engine and TCP transport, on the versions of the libraries that it shipped with. */
  List<Path> engine() {
    return List.of(
        classes("striping"), classes("tcp-transport"), home.resolve("cli/target/dependency/*"));
  }

  public List<Path> engineWithVerbs() {
    return Stream.concat(engine().stream(), Stream.of(classes("rdma-transport"))).toList();
  }
}
