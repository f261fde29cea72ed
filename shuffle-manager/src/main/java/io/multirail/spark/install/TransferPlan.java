package io.multirail.spark.install;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.multirail.config.Assignment;
import io.multirail.config.Keys;
import io.multirail.config.Settings;
import io.multirail.config.SettingsException;
import io.multirail.engine.Engine;
import io.multirail.engine.EngineBuilder;
import io.multirail.security.Security;
import io.multirail.spark.report.BlockKind;
import io.multirail.spark.stock.StockTransport;
import io.multirail.spark.stock.TestedReleases;
import io.multirail.spark.write.WriterRule;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.spark.SparkConf;
import org.apache.spark.network.util.MapConfigProvider;
import org.apache.spark.network.util.TransportConf;
import org.apache.spark.package$;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.Tuple2;

/** Which transfer an application's remote fetches use, and why. Every process decides alike. */
public final class TransferPlan {
  /** The manual names it, for sites that filter their logs. */
  static final String LOGGER = "io.multirail.spark.MultirailShuffleManager";

  private static final Logger LOG = LoggerFactory.getLogger(LOGGER);

  /** The executor id of the driver's block manager. */
  public static final String DRIVER_ID = "driver";

  /** Celeborn's and Uniffle's managers, and those that native engines build on them. */
  private static final Pattern OWN_DATA_PLANE =
      Pattern.compile("(?i)celeborn|uniffle|RssShuffleManager");

  /** Ample for an executor that has just registered to open its rails. */
  private static final Duration BRIEF_WAIT = Duration.ofSeconds(5);

  private final SparkConf conf;
  private final Settings settings;
  private final List<String> misfits;
  private final boolean local;

  /** Why this application opens no rails, if so. */
  final Optional<String> obstacle;

  private @Nullable SettingsException hostFileFault;

  /**
   * @param misfits how this Spark differs from those that the rails can work in
   * @throws SettingsException for a bad setting, or if the settings leave no transfer at all
   */
  TransferPlan(SparkConf conf, List<String> misfits) {
    String master = conf.get("spark.master", "");
    this.conf = conf;
    Settings parsed;
    try {
      parsed = settingsOf(conf);
    } catch (SettingsException e) {
      // Throws again unless the fault is this host's alone.
      parsed = settingsOf(conf.clone().remove(Keys.SPARK_PREFIX + "hostFile"));
      hostFileFault = e;
    }
    this.settings = parsed;
    this.misfits = misfits;
    this.local = master.equals("local") || master.startsWith("local[");
    this.obstacle = findObstacle();
    if (obstacle.isPresent() && !local && !hasOwnDataPlane() && !fallsBack()) {
      throw new SettingsException(
          Keys.SPARK_PREFIX
              + "fallback=false forbids Spark's own transfer, but the rails cannot be used: "
              + obstacle.get());
    }
  }

  public static Settings settingsOf(SparkConf conf) {
    return Settings.parse(Keys.SPARK_PREFIX, entriesOf(conf));
  }

  public static String managerOf(SparkConf conf) {
    return conf.get("spark.shuffle.manager", "sort").trim();
  }

  /** Throws for a bad host file, which stops a driver but costs an executor only its rails. */
  Settings settings() {
    if (hostFileFault != null) {
      throw hostFileFault;
    }
    return settings;
  }

  /** Whether Spark is left exactly as it is, and nothing is counted. */
  boolean standsAside() {
    return !misfits.isEmpty() || hasOwnDataPlane();
  }

  WriterRule writers() {
    return new WriterRule(settings.get(Keys.WRITER), conf, package$.MODULE$.SPARK_VERSION());
  }

  /** Whether the driver has anything to report of its own. */
  boolean driverReports() {
    return driverHasRails() || local;
  }

  boolean shuffleOnly() {
    return settings.get(Keys.SHUFFLE_ONLY);
  }

  boolean driverHasRails() {
    return settings.get(Keys.DRIVER_RAILS) && !shuffleOnly();
  }

  /** Whether that process is asked over the rails for more than shuffle blocks. */
  boolean servesStoredBlocks(String executorId) {
    return executorId.equals(DRIVER_ID) ? driverHasRails() : !shuffleOnly();
  }

  /**
   * Whether executors ask the driver for briefings. Under decommissioning, outputs move within an
   * epoch, so it is best to learn their places late.
   */
  boolean briefs() {
    return obstacle.isEmpty()
        && !shuffleOnly()
        && !isOn(conf, "spark.storage.decommission.enabled")
        && TestedReleases.include(package$.MODULE$.SPARK_VERSION());
  }

  boolean uploads(BlockKind kind) {
    return kind == BlockKind.MIGRATED || !shuffleOnly();
  }

  boolean fallsBack() {
    return settings.get(Keys.FALLBACK);
  }

  boolean hasApplicationFile() {
    return !settings.get(Keys.APPLICATION_FILE).isEmpty();
  }

  /** An engine within the time and the memory that Spark's settings give the process. */
  EngineBuilder engine(Security security, boolean isDriver, List<Assignment> applicationFile) {
    return Engine.builder(settings().withApplicationFile(applicationFile), security)
        .peerTimeout(peerTimeout())
        .directMemory(directMemoryBytes(isDriver));
  }

  /**
   * How long a peer may be silent: as long as Spark's own client allows on a connection, unless it
   * would have given up all its attempts to connect sooner.
   */
  Duration peerTimeout() {
    return shorter(connectionTimeout(), creationTimeout().plus(retriesOfASilentHost()));
  }

  /** Half of the overhead: the JVM itself and Spark's own transport live in it too. */
  long directMemoryBytes(boolean isDriver) {
    return StockTransport.allowsDirectMemory(stock())
        ? MemoryOverhead.bytes(conf, package$.MODULE$.SPARK_VERSION(), isDriver) / 2
        : 0;
  }

  /** How long fetches wait for rails that are still opening: long, if there is no other way. */
  Duration patience() {
    return fallsBack() ? shorter(BRIEF_WAIT, peerTimeout()) : peerTimeout();
  }

  /**
   * How long fetches wait for a shuffle service that may be restarting. Twice the time for which
   * Spark's own client retries, since a silent service is asked only at intervals, but no longer
   * than those retries take on a silent host.
   */
  Duration servicePatience() {
    return fallsBack()
        ? Duration.ZERO
        : shorter(retryWait().multipliedBy(2L * maxRetries()), retriesOfASilentHost());
  }

  /** What a fetch may wait beyond the peer timeout, since its service may be restarting. */
  Duration restartWait() {
    return isOn(conf, "spark.shuffle.service.enabled") ? servicePatience() : Duration.ZERO;
  }

  private Duration connectionTimeout() {
    return StockTransport.connectionTimeout(stock());
  }

  private Duration creationTimeout() {
    String key = "spark.shuffle.io.connectionCreationTimeout";
    return conf.contains(key)
        ? StockTransport.timeout(SECONDS.toMillis(conf.getTimeAsSeconds(key)))
        : connectionTimeout();
  }

  private Duration retriesOfASilentHost() {
    return retryWait().plus(creationTimeout()).multipliedBy(maxRetries());
  }

  private Duration retryWait() {
    return Duration.ofSeconds(conf.getTimeAsSeconds("spark.shuffle.io.retryWait", "5s"));
  }

  private int maxRetries() {
    return Math.max(0, Integer.parseInt(conf.get("spark.shuffle.io.maxRetries", "3").trim()));
  }

  private TransportConf stock() {
    return new TransportConf("shuffle", new MapConfigProvider(entriesOf(conf)));
  }

  static Map<String, String> entriesOf(SparkConf conf) {
    Map<String, String> all = new HashMap<>();
    for (Tuple2<String, String> entry : conf.getAll()) {
      all.put(entry._1(), entry._2());
    }
    return all;
  }

  private static Duration shorter(Duration one, Duration other) {
    return one.compareTo(other) <= 0 ? one : other;
  }

  /** The one log line that says which transfer is in use. */
  void announce() {
    if (obstacle.isPresent() && !local) {
      LOG.warn("Shuffle transfer: {}", this);
    } else {
      LOG.info("Shuffle transfer: {}", this);
    }
  }

  @Override
  public String toString() {
    if (obstacle.isPresent()) {
      return (hasOwnDataPlane() ? "the manager's" : "Spark's") + " own, because " + obstacle.get();
    }
    return "Multirail, "
        + SparkSecurity.describe(conf)
        + describeService()
        + (shuffleOnly() ? "; shuffle blocks only" : "")
        + (driverHasRails() ? "; rails on the driver too" : "")
        + (fallsBack()
            ? "; Spark's own for what no rail can fetch"
            : "; what no rail can fetch fails (fallback=false)");
  }

  private String describeService() {
    if (!isOn(conf, "spark.shuffle.service.enabled")) {
      return "";
    }
    return ", from each host's MultirailShuffleService (spark.shuffle.service.enabled)"
        + (isOn(conf, "spark.shuffle.push.enabled")
            ? "; Spark's own for pushes (spark.shuffle.push.enabled)"
            : "");
  }

  private boolean hasOwnDataPlane() {
    return OWN_DATA_PLANE.matcher(managerOf(conf)).find();
  }

  private Optional<String> findObstacle() {
    if (hasOwnDataPlane()) {
      return Optional.of(managerOf(conf) + " sends its blocks to servers of its own");
    }
    if (!misfits.isEmpty()) {
      return Optional.of(
          "this Spark release does not fit the plugin (" + String.join("; ", misfits) + ")");
    }
    if (local) {
      return Optional.of("in local mode no block crosses a network");
    }
    return Optional.empty();
  }

  /** As Spark reads its switches: {@code SparkConf.getBoolean} rejects spaces. */
  static boolean isOn(SparkConf conf, String key) {
    return Boolean.parseBoolean(conf.get(key, "false").trim());
  }
}
