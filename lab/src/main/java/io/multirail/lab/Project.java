package io.multirail.lab;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** Where the checkout and its built jars are. Maven and the lab's scripts set the properties. */
public final class Project {
  private Project() {}

  public static Path root() {
    return Path.of(property("multirail.root")).toAbsolutePath().normalize();
  }

  /** The jar that users deploy. */
  public static Path sparkJar() {
    return jar("shuffle-manager", "multirail-spark");
  }

  public static Path hadoopJar() {
    return jar("hadoop-shuffle", "multirail-hadoop");
  }

  public static Path benchmarksJar() {
    return jar("benchmarks", "multirail-benchmarks");
  }

  public static Path cliJar() {
    return jar("cli", "multirail-cli");
  }

  /** A jar from Maven Central, by its coordinates. The first call downloads it. */
  public static Path artifact(String coordinates) {
    String output =
        Command.of(root().resolve("lab/fetch/artifact"), coordinates)
            .output(Duration.ofMinutes(15));
    return Path.of(output.substring(output.lastIndexOf('\n') + 1));
  }

  /** Compiles one of the lab's C files into a library to preload. */
  public static Path preloadable(String source) {
    Path library = newRunDirectory("preload").resolve("library.so");
    Command.of("cc", "-O2", "-shared", "-fPIC", root().resolve(source), "-o", library)
        .output(Duration.ofMinutes(2));
    return library;
  }

  /** The launcher of the JVM that runs this code. */
  public static Path java() {
    return Path.of(System.getProperty("java.home"), "bin", "java");
  }

  /** A new directory under {@code lab/target/runs}, which outlives the run so logs can be read. */
  public static Path newRunDirectory(String name) {
    try {
      Path runs = Files.createDirectories(root().resolve("lab/target/runs"));
      return Files.createTempDirectory(runs, name + "-");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Path jar(String module, String artifact) {
    String name = artifact + "-" + property("multirail.version") + ".jar";
    Path jar = root().resolve(module).resolve("target").resolve(name);
    if (!Files.isRegularFile(jar)) {
      throw new LabException(jar + " is missing; build it with: mvn -DskipTests package");
    }
    return jar;
  }

  private static String property(String name) {
    String value = System.getProperty(name);
    if (value == null) {
      throw new LabException("-D" + name + " is not set; start this through Maven or lab/run");
    }
    return value;
  }
}
