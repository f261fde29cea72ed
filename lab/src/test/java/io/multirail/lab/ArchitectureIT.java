package io.multirail.lab;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the dependencies to the one way that docs/architecture.md gives. */
class ArchitectureIT {
  /** Each depends only on those before it. */
  private static final List<String> ENGINE =
      words(
          "rail security config host select transport wire block memory status serve fetch.schedule fetch.shared"
              + " fetch.connection fetch.path fetch.transfer fetch live engine locate");

  /**
   * All that Spark's and Hadoop's adapters may know of the engine's classes, beside plain values.
   */
  private static final List<String> FOR_ADAPTERS =
      words(
          "Engine EngineBuilder Daemons Advertisement Block BlockSource FileVersion LruMap ServiceDirectory ServicePorts");

  private static final List<String> VALUES = words("rail security config block status");

  private static final List<String> ON_THE_ENGINE =
      List.of("tcp", "rdma", "cli", "spark", "hadoop");

  private static final List<String> MODULES =
      words("striping tcp-transport rdma-transport cli shuffle-manager hadoop-shuffle");

  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .importPaths(
              MODULES.stream()
                  .map(module -> Project.root().resolve(module).resolve("target/classes"))
                  .toList());

  @Test
  void noPackagesFormACycle() {
    slices().matching("io.multirail.(**)").should().beFreeOfCycles().check(PRODUCT);
  }

  @Test
  void noArrowBetweenTheEnginesPackagesRunsBack() {
    for (JavaClass type : PRODUCT) {
      if (!isOnTheEngine(type)) {
        assertThat(ENGINE).contains(subjectOf(type));
        assertThat(ourDependenciesOf(type))
            .as(type.getName())
            .allMatch(
                other ->
                    !isOnTheEngine(other)
                        && ENGINE.indexOf(subjectOf(other)) <= ENGINE.indexOf(subjectOf(type)));
      }
    }
    ENGINE.forEach(name -> forbid(name, "org.apache..", "io.netty..", "scala.."));
  }

  @Test
  void anAdapterNeedsOnlyAFewTypesOfTheEngine() {
    assertThat(
            PRODUCT.stream()
                .filter(type -> subjectOf(type).matches("(spark|hadoop).*"))
                .flatMap(ArchitectureIT::ourDependenciesOf)
                .filter(type -> !isOnTheEngine(type) && !VALUES.contains(subjectOf(type)))
                .map(type -> type.getName().replaceAll(".*\\.|\\$.*", ""))
                .distinct())
        .isSubsetOf(FOR_ADAPTERS);
  }

  @Test
  void noTwoClassesShareANameAndOnlyTheEventLogsIsInternal() {
    List<JavaClass> types =
        PRODUCT.stream()
            .filter(type -> type.isTopLevelClass() && !type.getSimpleName().equals("package-info"))
            .toList();

    assertThat(types).map(JavaClass::getSimpleName).doesNotHaveDuplicates();
    assertThat(types)
        .map(JavaClass::getName)
        .filteredOn(name -> name.contains(".internal."))
        .containsExactly("io.multirail.spark.internal.RailsEvent");
  }

  @Test
  void eachPackageSaysWhatItIsFor() {
    assertThat(PRODUCT.stream().map(type -> type.getPackageName().replace('.', '/')).distinct())
        .allMatch(
            folder ->
                MODULES.stream()
                    .anyMatch(
                        module ->
                            Files.exists(
                                Project.root()
                                    .resolve(
                                        module
                                            + "/src/main/java/"
                                            + folder
                                            + "/package-info.java"))));
  }

  @Test
  void transfersKnowNothingOfPaths() {
    forbid("fetch.transfer", ours(List.of("fetch.path")));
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

  private static Stream<JavaClass> ourDependenciesOf(JavaClass type) {
    return type.getDirectDependenciesFromSelf().stream()
        .map(each -> each.getTargetClass().getBaseComponentType())
        .filter(other -> other.getName().startsWith("io.multirail."));
  }

  private static boolean isOnTheEngine(JavaClass type) {
    return ON_THE_ENGINE.contains(subjectOf(type).replaceFirst("\\..*", ""));
  }

  private static String subjectOf(JavaClass type) {
    return type.getPackageName().replace("io.multirail.", "");
  }

  private static List<String> words(String text) {
    return List.of(text.split(" ", -1));
  }
}
