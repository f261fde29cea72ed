package io.multirail.lab.release;

import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.lab.Project;
import japicmp.cmp.JApiCmpArchive;
import japicmp.cmp.JarArchiveComparator;
import japicmp.cmp.JarArchiveComparatorOptions;
import japicmp.model.AccessModifier;
import japicmp.model.JApiBehavior;
import japicmp.model.JApiChangeStatus;
import japicmp.model.JApiClass;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.spi.ToolProvider;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The names that the manual shows to users still link as they did in the latest release. */
class ApiCompatibilityIT {
  private static final String ALL = "";

  /** By class, the promised methods; {@link #ALL} for its public methods and constructors. */
  private static final Map<String, Set<String>> PROMISED =
      Map.ofEntries(
          Map.entry("spark.MultirailShuffleManager", Set.of(ALL)),
          Map.entry("spark.MultirailPlugin", Set.of(ALL)),
          Map.entry("spark.MultirailShuffleService", Set.of(ALL)),
          Map.entry("spark.MultirailWorker", Set.of("main")),
          Map.entry("spark.service.MultirailYarnShuffleService", Set.of(ALL)),
          Map.entry("spark.report.RailTotals", Set.of("fetchedBytes", "fallbackBytes", "summary")),
          Map.entry("spark.report.BlockKind", Set.of(ALL)),
          Map.entry("spark.internal.RailsEvent", Set.of()),
          Map.entry("hadoop.MultirailShuffle", Set.of(ALL)),
          Map.entry("hadoop.MultirailShuffleHandler", Set.of(ALL)),
          Map.entry("benchmarks.TeraGen", Set.of("main")),
          Map.entry("benchmarks.TeraSort", Set.of("main")),
          Map.entry("benchmarks.TeraValidate", Set.of("main")),
          Map.entry("benchmarks.TeraSuite", Set.of("main")));

  @TempDir Path folder;

  @Test
  void nothingPromisedIsGoneOrChanged() {
    JarArchiveComparatorOptions options = new JarArchiveComparatorOptions();
    options.setAccessModifier(AccessModifier.PACKAGE_PROTECTED);
    options.getIgnoreMissingClasses().setIgnoreAllMissingClasses(true);
    Map<String, JApiClass> classes =
        new JarArchiveComparator(options)
                .compare(
                    archive(LastRelease.require().home(), "released"),
                    archive(Project.root(), "current"))
                .stream()
                .collect(Collectors.toMap(JApiClass::getFullyQualifiedName, type -> type));

    PROMISED.forEach(
        (name, methods) -> {
          JApiClass type = classes.get("io.multirail." + name);
          assertThat(type.getChangeStatus())
              .as(name)
              .isIn(JApiChangeStatus.UNCHANGED, JApiChangeStatus.MODIFIED);
          List<JApiBehavior> promised =
              Stream.<JApiBehavior>concat(
                      type.getMethods().stream(), type.getConstructors().stream())
                  .filter(
                      member ->
                          member
                              .getAccessModifier()
                              .getOldModifier()
                              .equals(Optional.of(AccessModifier.PUBLIC)))
                  .filter(member -> methods.contains(ALL) || methods.contains(member.getName()))
                  .toList();
          assertThat(promised)
              .as(name)
              .hasSizeGreaterThanOrEqualTo(methods.size())
              .allMatch(JApiBehavior::isBinaryCompatible);
        });
  }

  private JApiCmpArchive archive(Path root, String version) {
    Path jar = folder.resolve(version + ".jar");
    List<String> arguments = new ArrayList<>(List.of("cf", jar.toString()));
    Map.of("shuffle-manager", "spark", "hadoop-shuffle", "hadoop", "benchmarks", "benchmarks")
        .forEach(
            (module, name) ->
                arguments.addAll(
                    List.of(
                        "-C",
                        root.resolve(module).resolve("target/classes").toString(),
                        "io/multirail/" + name)));
    assertThat(
            ToolProvider.findFirst("jar")
                .orElseThrow()
                .run(System.out, System.err, arguments.toArray(String[]::new)))
        .isZero();
    return new JApiCmpArchive(jar.toFile(), version);
  }
}
