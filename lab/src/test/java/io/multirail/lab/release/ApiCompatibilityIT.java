package io.multirail.lab.release;

import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.lab.Project;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Code written for the latest release still compiles and links. */
class ApiCompatibilityIT {
  private static LastRelease release;

  @BeforeAll
  static void buildTheRelease() {
    release = LastRelease.require();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "striping",
        "tcp-transport",
        "rdma-transport",
        "cli",
        "shuffle-manager",
        "hadoop-shuffle",
        "benchmarks"
      })
  void nothingReleasedIsGoneOrChanged(String module) {
    Api released = new Api(release.classes(module), release.classes("striping"));
    Api current = new Api(classes(module), classes("striping"));

    assertThat(released.types()).isNotEmpty();
    assertThat(ApiBreaks.between(released, current)).as("breaks in %s", module).isEmpty();
  }

  private static Path classes(String module) {
    return Project.root().resolve(module).resolve("target/classes");
  }
}
