package io.multirail.lab.spark;

import io.multirail.lab.Command;
import io.multirail.lab.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.spi.ToolProvider;

/** A {@code spark-submit} of the check runner, on a local cluster that is bound to loopback. */
final class Submission {
  static final String OLDEST = "3.5.10";
  static final String MIDDLE = "4.1.4";
  static final String NEWEST = "4.3.0";
  static final List<String> RAILS = List.of("127.0.0.2", "127.0.0.3");

  /** These JVMs live for seconds, in which the optimising compiler costs more than it saves. */
  private static final String JVM_OPTIONS = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC";

  private static final String LOGGING =
      """
      appender.out.type = Console
      appender.out.name = out
      appender.out.layout.type = PatternLayout
      appender.out.layout.pattern = %d{HH:mm:ss.SSS} %p %c{1}: %m%n
      rootLogger.level = warn
      rootLogger.appenderRef.out.ref = out
      logger.multirail.name = io.multirail
      logger.multirail.level = info
      """;

  private final String release;
  private final Path home;
  private final Map<String, String> conf = new LinkedHashMap<>();

  private Submission(String release) {
    this.release = release;
    this.home = Project.newRunDirectory("spark-" + release.replace('/', '-'));
    set("spark.ui.enabled", false);
    set("spark.ui.showConsoleProgress", false);
    set("spark.driver.extraJavaOptions", JVM_OPTIONS);
    set("spark.executor.extraJavaOptions", JVM_OPTIONS);
    set("spark.sql.warehouse.dir", home.resolve("warehouse"));
  }

  /**
   * Spark without the plugin, in local mode.
   *
   * @param release a version, or {@code VERSION/SCALA}
   */
  static Submission stock(String release) {
    return new Submission(release).set("spark.master", "local[2]");
  }

  static Submission onRails(String release) {
    return onRails(release, EntryPoint.MANAGER);
  }

  /** Two executors and two rails. As on separate hosts, each fetches from the other. */
  static Submission onRails(String release, EntryPoint entry) {
    Submission submission =
        new Submission(release)
            .executors(2)
            .set("spark.scheduler.minRegisteredResourcesRatio", 1)
            .set("spark.scheduler.maxRegisteredResourcesWaitingTime", "2min")
            .set("spark.locality.wait", 0)
            .set("spark.shuffle.reduceLocality.enabled", false)
            .set("spark.shuffle.readHostLocalDisk", false)
            .set(entry.key, entry.className)
            .set("spark.shuffle.multirail.include", String.join(",", RAILS));
    return release.startsWith("3.") && entry == EntryPoint.MANAGER
        ? submission.classPath(Project.sparkJar().toString())
        : submission.set("spark.jars", Project.sparkJar());
  }

  static Path sparkHome(String release) {
    List<String> lines =
        Command.of(Project.root().resolve("lab/fetch/spark-home"), List.of(release.split("/", -1)))
            .output(Duration.ofMinutes(10))
            .lines()
            .toList();
    return Path.of(lines.get(lines.size() - 1));
  }

  Submission set(String key, Object value) {
    conf.put(key, value.toString());
    return this;
  }

  Submission executors(int count) {
    return set("spark.master", "local-cluster[" + count + ",1,1024]").set("spark.cores.max", count);
  }

  Submission classPath(String path) {
    return set("spark.driver.extraClassPath", path).set("spark.executor.extraClassPath", path);
  }

  Submission authenticated() {
    return set("spark.authenticate", true).set("spark.authenticate.secret", "a test's secret");
  }

  /** Holds the executors' logs, under {@code work}. */
  Path directory() {
    return home;
  }

  Application start() throws IOException {
    Path spark = sparkHome(release);
    for (String part : List.of("bin", "jars", "RELEASE")) {
      Files.createSymbolicLink(home.resolve(part), spark.resolve(part));
    }
    Path confDirectory = Files.createDirectory(home.resolve("conf"));
    Files.writeString(confDirectory.resolve("log4j2.properties"), LOGGING);
    Command submit =
        Command.of(home.resolve("bin/spark-submit"))
            .in(home)
            .env("JAVA_HOME", System.getProperty("spark.java", System.getProperty("java.home")))
            .env("SPARK_LOCAL_IP", "127.0.0.1")
            .env("SPARK_LOCAL_DIRS", home.resolve("local"))
            .env("SPARK_CONF_DIR", confDirectory);
    conf.forEach((key, value) -> submit.args("--conf", key + "=" + value));
    submit.args("--class", "io.multirail.spark.jobs.CheckRunner", jobsJar());
    return new Application(submit.start(), home);
  }

  /** The jobs are compiled with the shuffle manager's tests, which have Spark on their path. */
  private Path jobsJar() throws IOException {
    Path jar = home.resolve("jobs.jar");
    String classes = Project.root().resolve("shuffle-manager/target/test-classes").toString();
    String[] arguments = {"cf", jar.toString(), "-C", classes, "io/multirail/spark/jobs"};
    if (ToolProvider.findFirst("jar").orElseThrow().run(System.out, System.err, arguments) != 0) {
      throw new IOException("Cannot pack the jobs in " + classes);
    }
    return jar;
  }
}
