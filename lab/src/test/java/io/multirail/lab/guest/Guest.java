package io.multirail.lab.guest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.fail;

import io.multirail.lab.Command;
import io.multirail.lab.Prerequisites;
import io.multirail.lab.Project;
import io.multirail.lab.Result;
import io.multirail.lab.Running;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.DynamicTest;

/** Boots the RDMA guest once for a list of test classes, and reports each test in it as its own. */
public final class Guest {
  /** Emulation makes compiling dear. */
  public static final List<String> JVM_OPTIONS =
      List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData");

  /** Names the one folder in which the guest's writes last. */
  static final String SHARE = "guest.share";

  private static final Duration LIMIT = Duration.ofMinutes(20);

  private Guest() {}

  /** A JVM like this one, on the host or in the guest; the main class is still to be added. */
  static List<String> java() {
    List<String> words = new ArrayList<>(List.of(Project.java().toString()));
    words.addAll(JVM_OPTIONS);
    words.add("--add-opens=java.base/sun.nio.ch=ALL-UNNAMED");
    words.add("-Dorg.slf4j.simpleLogger.showDateTime=true");
    words.add("-Dorg.slf4j.simpleLogger.log.com.ibm.disni=warn");
    for (String name : List.of("java.library.path", "multirail.root", "multirail.version")) {
      words.add("-D" + name + "=" + System.getProperty(name));
    }
    words.addAll(List.of("-cp", System.getProperty("java.class.path")));
    return words;
  }

  /** Skips the calling test, except in CI, if the guest cannot run here. */
  public static void require() {
    Result check = Command.of(script(), "--check").run(LIMIT);
    Prerequisites.require(check.exitCode() == 0, check.output());
    String binding = "/io/multirail/rdma/builtin/linux-amd64/libmultirail-verbs.so";
    Prerequisites.require(Guest.class.getResource(binding) != null, "this build is TCP-only");
  }

  static List<DynamicTest> run(String name, Map<String, ?> properties, Class<?>... classes)
      throws IOException {
    return run(name, properties, Arrays.stream(classes).map(Class::getName).toList());
  }

  /**
   * @param selected each a class's name, or {@code CLASS#METHOD}
   */
  static List<DynamicTest> run(String name, Map<String, ?> properties, List<String> selected)
      throws IOException {
    return run(name, List.of(), properties, selected);
  }

  /**
   * @param wrapper a command that starts the JVM
   */
  static List<DynamicTest> run(
      String name, List<String> wrapper, Map<String, ?> properties, List<String> selected)
      throws IOException {
    Path share = Project.newRunDirectory(name);
    Path log = share.resolve("guest.log");
    Command command = Command.of(script(), "--share", share, "--", wrapper, java());
    properties.forEach((key, value) -> command.args("-D" + key + "=" + value));
    command.args("-D" + SHARE + "=" + share, GuestMain.class.getName());
    command.args(selected);
    String output;
    try (Running guest = command.start()) {
      try {
        output = guest.await(LIMIT).checked();
      } finally {
        Files.writeString(log, guest.output());
      }
    }
    List<DynamicTest> tests =
        output
            .lines()
            .filter(line -> line.startsWith(GuestMain.RESULT))
            .map(line -> report(line.split("\t", -1), log))
            .toList();
    assertThat(tests).as("the tests in %s", log).hasSizeGreaterThanOrEqualTo(selected.size());
    return tests;
  }

  private static DynamicTest report(String[] fields, Path log) {
    String name = fields[2];
    return DynamicTest.dynamicTest(
        name,
        () -> {
          if (!fields[1].equals("SUCCESSFUL")) {
            fail(name + ": " + fields[4] + "; see " + log);
          }
        });
  }

  public static Path script() {
    return Project.root().resolve("lab/rdma-vm");
  }
}
