package io.multirail.lab.cluster;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import io.multirail.lab.Command;
import io.multirail.lab.LabException;
import io.multirail.lab.Project;
import io.multirail.lab.Running;
import io.multirail.lab.net.Fabric;
import io.multirail.lab.net.Host;
import io.multirail.lab.net.Lab;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A standalone Spark on a fabric, with one executor per worker. It ends with the fabric's lab. */
public final class SparkCluster {
  public static final String DEFAULT_VERSION = "4.1.4";
  public static final int CORES_PER_WORKER = 2;

  /** Where Spark's own transfer listens, so that the kernel can tell what went that way. */
  static final int STOCK_PORT = 7079;

  /** A JVM that starts quickly, for work that is not measured. */
  public static final String LIGHT_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC";

  /** A retiring executor hands over all its blocks, and soon notices that it is done. */
  public static final Map<String, String> MIGRATION =
      Map.of(
          "spark.decommission.enabled", "true",
          "spark.storage.decommission.enabled", "true",
          "spark.storage.decommission.shuffleBlocks.enabled", "true",
          "spark.storage.decommission.rddBlocks.enabled", "true",
          "spark.storage.decommission.replicationReattemptInterval", "1s");

  private static final String MASTER_URL = "spark://master:7077";
  private static final Duration START_LIMIT = Duration.ofMinutes(3);
  private static final Duration DOWNLOAD_LIMIT = Duration.ofMinutes(15);
  private static final String LOGGING =
      String.join(
          "\n",
          "appender.console.type = Console",
          "appender.console.name = console",
          "appender.console.target = SYSTEM_ERR",
          "appender.console.layout.type = PatternLayout",
          "appender.console.layout.pattern = %d{HH:mm:ss.SSS} %p %c{1}: %m%n%ex",
          "rootLogger.level = warn",
          "rootLogger.appenderRef.console.ref = console",
          "logger.daemons.level = info",
          "logger.daemons.name = org.apache.spark.deploy",
          "logger.multirail.level = info",
          "logger.multirail.name = io.multirail",
          "");

  private final Fabric fabric;
  private final Lab lab;
  private final Path home;
  private final Map<String, String> siteConf;
  private final List<Running> workers = new ArrayList<>();
  private int servicesStarted;

  /**
   * @param siteConf Spark settings for the daemons and every application, such as a secret
   */
  public SparkCluster(Fabric fabric, String version, Map<String, String> siteConf) {
    this(fabric, version, siteConf, "org.apache.spark.deploy.worker.Worker");
  }

  /**
   * @param workerClass Spark's worker, or one in the plugin's jar
   */
  public SparkCluster(
      Fabric fabric, String version, Map<String, String> siteConf, String workerClass) {
    this.fabric = fabric;
    this.lab = fabric.lab();
    this.siteConf = Map.copyOf(siteConf);
    this.home = home(version);
    lab.save("log4j2.properties", LOGGING);
    startDaemon(fabric.master(), "org.apache.spark.deploy.master.Master")
        .awaitLine(line -> line.contains("elected leader"), START_LIMIT);
    for (Host host : fabric.workers()) {
      workers.add(
          startDaemon(
              host,
              workerClass,
              List.of("--cores", CORES_PER_WORKER, "--memory", "64g"),
              List.of("--work-dir", host.directory(), MASTER_URL)));
    }
  }

  /** What it takes to use the plugin, with further settings given by their bare names. */
  public static Map<String, String> pluginConf(Map<String, String> settings) {
    Map<String, String> conf = new TreeMap<>();
    conf.put("spark.shuffle.manager", "io.multirail.spark.MultirailShuffleManager");
    conf.put("spark.driver.extraClassPath", Project.sparkJar().toString());
    conf.put("spark.executor.extraClassPath", Project.sparkJar().toString());
    settings.forEach((key, value) -> conf.put("spark.shuffle.multirail." + key, value));
    return conf;
  }

  public Fabric fabric() {
    return fabric;
  }

  /** How many tasks run at once. */
  public int slots() {
    return workers.size() * CORES_PER_WORKER;
  }

  /** {@code spark-submit} on the master's host, still without a class and a jar. */
  public Command submit(Map<String, String> conf) {
    Map<String, String> all = new TreeMap<>(siteConf);
    all.put("spark.cores.max", Integer.toString(slots()));
    all.put("spark.executor.memory", "2g");
    all.put("spark.blockManager.port", Integer.toString(STOCK_PORT));
    all.put("spark.port.maxRetries", "0");
    all.put("spark.ui.enabled", "false");
    all.putAll(conf);
    Command submit = onHost(fabric.master(), "spark-submit").args("--master", MASTER_URL);
    all.forEach((key, value) -> submit.args("--conf", key + "=" + value));
    return submit;
  }

  /** The running executors, in the order of the workers. */
  public List<ProcessHandle> executors() {
    return workers.stream().flatMap(SparkCluster::executorsOf).collect(toList());
  }

  public ProcessHandle executorOn(Host host) {
    return executorsOf(workers.get(fabric.workers().indexOf(host)))
        .findAny()
        .orElseThrow(() -> new LabException(host + " has no executor"));
  }

  /**
   * Gives its executor notice, as a spot node does. It needs {@link #MIGRATION}; the worker then
   * starts another.
   */
  public ProcessHandle retire(Host host) {
    ProcessHandle executor = executorOn(host);
    Command.of("kill", "-PWR", executor.pid()).output(START_LIMIT);
    return executor;
  }

  private static Stream<ProcessHandle> executorsOf(Running worker) {
    return worker
        .handle()
        .children()
        .flatMap(ProcessHandle::children)
        // The launcher that started the worker lingers as a zombie, which has no command.
        .filter(child -> child.info().command().isPresent());
  }

  private Running startDaemon(Host host, String mainClass, Object... args) {
    String properties = siteConf.entrySet().stream().map(entry -> " -D" + entry).collect(joining());
    Command command =
        onHost(host, "spark-class").args(mainClass, "--host", host.name(), List.of(args));
    if (mainClass.startsWith("org.apache.spark.")) {
      command.env("SPARK_DAEMON_JAVA_OPTS", LIGHT_JVM + properties);
    } else {
      // The hosts share a file system, and each one's service needs a register of its own.
      String options = LIGHT_JVM + properties + " -Dspark.local.dir=" + host.directory();
      command.env("SPARK_DIST_CLASSPATH", Project.sparkJar()).env("JAVA_TOOL_OPTIONS", options);
    }
    Running daemon = command.start();
    lab.onClose(
        () -> {
          daemon.close();
          lab.save(host.name() + ".log", daemon.output());
        });
    return daemon;
  }

  /** Starts the plugin's standalone shuffle service. It ends with the lab, unless closed sooner. */
  public Running startService(Host host) {
    return startService(host, Project.sparkJar());
  }

  public Running startService(Host host, Path jar) {
    String properties = siteConf.entrySet().stream().map(entry -> " -D" + entry).collect(joining());
    Running service =
        onHost(host, "spark-class")
            .args("io.multirail.spark.MultirailShuffleService")
            .env("SPARK_DIST_CLASSPATH", jar)
            // The hosts share a file system, and each needs a register of its own.
            .env(
                "JAVA_TOOL_OPTIONS",
                LIGHT_JVM + properties + " -Dspark.local.dir=" + host.directory())
            .start();
    String log = host + "-service-" + ++servicesStarted + ".log";
    lab.onClose(
        () -> {
          lab.save(log, service.output());
          service.close();
        });
    return service;
  }

  /** One of Spark's scripts, in the environment of that host. */
  public Command onHost(Host host, String script) {
    // The variables are words, so that the command line alone repeats it.
    return host.command(
        "JAVA_HOME=" + System.getProperty("java.home"),
        "SPARK_CONF_DIR=" + lab.directory(),
        "SPARK_LOCAL_DIRS=" + host.shuffleFolder(),
        "SPARK_LOCAL_IP=" + host.name(),
        "SPARK_LOCAL_HOSTNAME=" + host.name(),
        home.resolve("bin").resolve(script));
  }

  private static Path home(String version) {
    String output =
        Command.of(Project.root().resolve("lab/fetch/spark-home"), version).output(DOWNLOAD_LIMIT);
    return Path.of(output.substring(output.lastIndexOf('\n') + 1));
  }
}
