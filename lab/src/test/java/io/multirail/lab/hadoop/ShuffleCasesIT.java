package io.multirail.lab.hadoop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.lab.Command;
import io.multirail.lab.LongRun;
import io.multirail.lab.Project;
import io.multirail.lab.Result;
import io.multirail.lab.guest.Guest;
import io.multirail.lab.net.Host;
import io.multirail.lab.net.InLab;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.platform.engine.discovery.ClassNameFilter;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;
import org.junit.platform.launcher.listeners.TestExecutionSummary;

/** Runs the {@code *Cases} of hadoop-shuffle on a host that has nothing but loopback. */
class ShuffleCasesIT extends InLab {
  private static final Duration LIMIT = Duration.ofMinutes(10);

  @Test
  void theDeployedJarPassesItsCasesOnRealHadoop() {
    Host host = lab().addHost("localhost");

    Result result = host.command(Project.java(), runner(".*Cases")).run(LIMIT);

    lab().save("cases.log", result.output());
    assertThat(result.checked()).containsPattern("\\[ +[1-9]\\d+ tests successful");
  }

  @LongRun
  @Test
  void theCopyRunsOverVerbs() {
    Guest.require();

    Result result =
        Command.of(
                Guest.script(), "--", Project.java(), Guest.JVM_OPTIONS, runner(".*CopyOverVerbs"))
            .run(LIMIT);

    lab().save("verbs.log", result.output());
    assertThat(result.checked()).containsPattern("\\[ +1 tests successful");
  }

  /** A JVM's arguments, to run the classes of that pattern. */
  private static List<Object> runner(String classes) {
    List<String> classPath = new ArrayList<>(Deployments.site().classPath());
    classPath.add(0, Project.root().resolve("hadoop-shuffle/target/test-classes").toString());
    classPath.add(Project.root().resolve("lab/target/test-classes").toString());
    Stream.of(System.getProperty("java.class.path").split(":", -1))
        .filter(jar -> jar.matches(".*/(junit|opentest4j|assertj|awaitility|hamcrest)[^/]*\\.jar"))
        .forEach(jar -> classPath.add(0, jar));
    return List.of(
        List.of(YarnCluster.JVM_OPTIONS.split(" ", -1)),
        "-cp",
        String.join(":", classPath),
        Runner.class.getName(),
        classes);
  }

  static final class Runner {
    private Runner() {}

    public static void main(String[] args) {
      SummaryGeneratingListener listener = new SummaryGeneratingListener();
      LauncherFactory.create()
          .execute(
              LauncherDiscoveryRequestBuilder.request()
                  .selectors(DiscoverySelectors.selectPackage("io.multirail.hadoop"))
                  .filters(ClassNameFilter.includeClassNamePatterns(args[0]))
                  .build(),
              listener);
      TestExecutionSummary summary = listener.getSummary();
      PrintWriter out = new PrintWriter(System.out, true, UTF_8);
      summary.printFailuresTo(out, 8);
      summary.printTo(out);
      System.exit(summary.getTotalFailureCount() == 0 ? 0 : 1);
    }
  }
}
