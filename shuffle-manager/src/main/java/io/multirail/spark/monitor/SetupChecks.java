package io.multirail.spark.monitor;

import io.multirail.config.Keys;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the mistakes in an application's set-up that nothing else would report. */
final class SetupChecks {
  private static final Pattern NEAR_MISS =
      Pattern.compile("(?i)spark\\.(?:\\w+\\.)?multi-?_?rails?\\.(.+)");
  private static final long SUSPICIOUS_WAIT_MILLIS = 15_000;
  private static final long USUAL_WAIT_MILLIS = 90_000;
  private static final int SILENT_ENDS_TO_WARN = 2;

  private static final String JAR_FIX =
      " If their logs show a ClassNotFoundException for MultirailShuffleManager, the Multirail jar is missing there. ";

  private final Map<String, String> conf;
  private final boolean loadsBeforeJars;
  private final boolean usesManager;
  private final Alarms alarms;
  private long neededSinceMillis;
  private boolean anyStarted;
  private boolean anyReported;
  private int silentEnds;

  SetupChecks(Map<String, String> conf, String sparkVersion, Alarms alarms, long nowMillis) {
    this.conf = conf;
    this.alarms = alarms;
    usesManager =
        conf.getOrDefault("spark.shuffle.manager", "").contains("MultirailShuffleManager")
            && !conf.getOrDefault("spark.master", "").matches("local(\\[.*)?");
    loadsBeforeJars = usesManager && sparkVersion.startsWith("3.");
    boolean onDemand =
        Boolean.parseBoolean(conf.getOrDefault("spark.dynamicAllocation.enabled", "").strip());
    neededSinceMillis = onDemand ? Long.MAX_VALUE : nowMillis;
    conf.keySet().forEach(this::checkKey);
  }

  /** A job's properties hold what SQL's SET has changed. */
  void onJobStart(Properties properties, long nowMillis) {
    neededSinceMillis = Math.min(neededSinceMillis, nowMillis);
    for (String key : properties.stringPropertyNames()) {
      boolean ours = key.regionMatches(true, 0, Keys.SPARK_PREFIX, 0, Keys.SPARK_PREFIX.length());
      if ((ours || NEAR_MISS.matcher(key).matches())
          && !properties.getProperty(key).equals(conf.get(key))) {
        alarms.once(
            "SET " + key,
            key
                + " was set in a running session, where it has no effect. Give it to spark-submit, or start"
                + " the application with spark.shuffle.multirail.applicationFile and edit that file.");
      }
    }
  }

  void onExecutorAdded() {
    anyStarted = true;
  }

  void onReport() {
    anyReported = true;
  }

  void onExecutorRemoved() {
    if (usesManager && !anyReported && ++silentEnds == SILENT_ENDS_TO_WARN) {
      alarms.once(
          "jar",
          "Executors keep ending before Multirail has started in them."
              + JAR_FIX
              + "Pass it with --jars, or put it on spark.executor.extraClassPath.");
    }
  }

  /** Spark 3's executors die before they register, so only their absence shows. */
  void tick(long nowMillis) {
    boolean suspicious =
        !conf.getOrDefault("spark.executor.extraClassPath", "").contains("multirail")
            && (conf.getOrDefault("spark.jars", "")
                    + conf.getOrDefault("spark.yarn.dist.jars", "")
                    + conf.getOrDefault("spark.driver.extraClassPath", ""))
                .contains("multirail");
    if (loadsBeforeJars
        && !anyStarted
        && !anyReported
        && nowMillis - neededSinceMillis
            > (suspicious ? SUSPICIOUS_WAIT_MILLIS : USUAL_WAIT_MILLIS)) {
      alarms.once(
          "jar",
          "No executor has started yet."
              + JAR_FIX
              + "Spark 3 creates its shuffle manager before it fetches --jars. Copy the jar to every host and name it in"
              + " spark.executor.extraClassPath, or set spark.plugins=io.multirail.spark.MultirailPlugin in place of spark.shuffle.manager.");
    }
  }

  private void checkKey(String key) {
    Matcher near = NEAR_MISS.matcher(key);
    if (near.matches()
        && !key.regionMatches(true, 0, Keys.SPARK_PREFIX, 0, Keys.SPARK_PREFIX.length())) {
      alarms.once(
          key,
          key + " is no setting, and is ignored. Write " + Keys.SPARK_PREFIX + near.group(1) + ".");
    }
  }
}
