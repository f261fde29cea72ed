package io.multirail.lab;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the dependencies to the one way that docs/architecture.md gives. */
class ArchitectureIT {
  /** Each depends only on those before it. */
  private static final List<String> ENGINE =
      List.of(
          "rail",
          "config",
          "internal.host",
          "discovery",
          "select",
          "security",
          "transport",
          "wire",
          "internal.pages",
          "memory",
          "schedule",
          "health",
          "status",
          "serve",
          "internal.connections",
          "internal.transfers",
          "fetch",
          "engine");

  private static final List<String> ON_THE_ENGINE =
      List.of("tcp", "rdma", "cli", "spark", "hadoop");

  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .importPaths(
              Stream.of(
                      "striping",
                      "tcp-transport",
                      "rdma-transport",
                      "cli",
                      "shuffle-manager",
                      "hadoop-shuffle")
                  .map(module -> Project.root().resolve(module).resolve("target/classes"))
                  .toList());

  @Test
  void noPackagesFormACycle() {
    slices().matching("io.multirail.(**)").should().beFreeOfCycles().check(PRODUCT);
  }

  @Test
  void theEnginesPackagesAreLayered() {
    for (int i = 0; i < ENGINE.size(); i++) {
      forbid(ENGINE.get(i), ours(ENGINE.subList(i + 1, ENGINE.size())));
      forbid(ENGINE.get(i), ours(ON_THE_ENGINE));
      forbid(ENGINE.get(i), "org.apache..", "io.netty..", "scala..");
    }
  }

  @Test
  void transfersKnowNothingOfPaths() {
    noClasses()
        .that()
        .resideInAPackage("io.multirail.internal.transfers")
        .should()
        .dependOnClassesThat()
        .haveNameMatching(
            "io\\.multirail\\.internal\\.connections\\.(Path|PeerConnections|LocalRail)")
        .check(PRODUCT);
  }

  @Test
  void transportsAndAdaptersKnowOnlyTheEngine() {
    for (String module : ON_THE_ENGINE) {
      forbid(module, ours(ON_THE_ENGINE.stream().filter(other -> !other.equals(module)).toList()));
    }
  }

  @Test
  void theNodeManagersJarNeedsNeitherSparkNorScala() {
    forbid("hadoop", "org.apache.spark..", "scala..");
  }

  private static void forbid(String from, String... packages) {
    if (packages.length > 0) {
      noClasses()
          .that()
          .resideInAnyPackage(ours(List.of(from)))
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage(packages)
          .because(from + " stands below or apart from " + Arrays.toString(packages))
          .check(PRODUCT);
    }
  }

  private static String[] ours(List<String> names) {
    return names.stream().map(name -> "io.multirail." + name + "..").toArray(String[]::new);
  }
}
