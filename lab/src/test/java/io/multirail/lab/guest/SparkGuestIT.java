package io.multirail.lab.guest;

import io.multirail.lab.Command;
import io.multirail.lab.LongRun;
import io.multirail.lab.Project;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/**
 * TeraSort under spark-submit on real kernel verbs. Spark takes three minutes to start in the
 * guest.
 */
@LongRun
class SparkGuestIT {
  @TestFactory
  List<DynamicTest> roceWithTcpStandingBy() throws IOException {
    return run("tcpStandsByUntilTheRoceRailsAreCut");
  }

  @TestFactory
  List<DynamicTest> roceAndTcpTogether() throws IOException {
    return run("stripesOverTwoRoceRailsAndTcp");
  }

  @TestFactory
  List<DynamicTest> uploads() throws IOException {
    return run("replicasAreUploadedOverRoce");
  }

  @TestFactory
  List<DynamicTest> nodeService() throws IOException {
    return run("executorsFetchFromANodeServiceOverRoce");
  }

  @TestFactory
  List<DynamicTest> underIpsec() throws IOException {
    return run("withNoSettingTheShuffleStaysUnderIpsec");
  }

  private static List<DynamicTest> run(String sparkCase) throws IOException {
    Guest.require();
    // Resolved here, as the guest has no way out. The path is the last line.
    List<String> lines =
        Command.of(Project.root().resolve("lab/fetch/spark-home"), "3.5.10")
            .output(Duration.ofMinutes(10))
            .lines()
            .toList();
    Path spark = Path.of(lines.get(lines.size() - 1));
    Map<String, Path> properties =
        Map.of(SparkCases.SPARK_HOME, spark, SparkCases.CLASS_ARCHIVE, ClassArchive.make(spark));
    return Guest.run(
        "rdma-spark", properties, List.of(SparkCases.class.getName() + "#" + sparkCase));
  }
}
