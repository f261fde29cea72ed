package io.multirail.cli.advise;

import com.google.gson.JsonObject;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** What an application's settings and hosts mean for the plugin. */
final class Deployment {
  static final Set<String> SETTINGS =
      Set.of(
          "spark.master",
          "spark.shuffle.manager",
          "spark.shuffle.service.enabled",
          "spark.shuffle.sort.io.plugin.class",
          "spark.io.encryption.enabled",
          "spark.io.compression.codec",
          "spark.shuffle.multirail.writer");

  private static final Pattern OWN_TRANSFER =
      Pattern.compile("celeborn|uniffle|\\.Rss\\w*ShuffleManager", Pattern.CASE_INSENSITIVE);

  private final Set<String> firstHosts = new HashSet<>();
  private JsonObject settings = new JsonObject();

  void onSettings(JsonObject sparks) {
    settings = sparks;
  }

  void onTask(Task task) {
    if (firstHosts.size() < 2) {
      firstHosts.add(task.host);
    }
  }

  /** A pod's address tells nothing of the node whose wire it shares. */
  boolean isInPods() {
    return setting("spark.master").startsWith("k8s:");
  }

  /** Why the rails could carry nothing. */
  Optional<String> obstacle() {
    if (OWN_TRANSFER.matcher(manager()).find()) {
      return Optional.of(manager() + " moves the blocks itself, and does not use the rails");
    }
    return firstHosts.size() == 1
        ? Optional.of("all tasks ran on one host, so no block crossed a wire")
        : Optional.empty();
  }

  boolean hasShuffleService() {
    return isOn("spark.shuffle.service.enabled");
  }

  /** Why the lean writer would change nothing. */
  Optional<String> obstacleToWriter() {
    if (manager().contains("MultirailShuffleManager")
        && !setting("spark.shuffle.multirail.writer").equalsIgnoreCase("spark")) {
      return Optional.of("it was on");
    }
    if (!manager().matches("(?i)|sort|tungsten-sort|.*\\.(Sort|Multirail)ShuffleManager")
        || !setting("spark.shuffle.sort.io.plugin.class").matches("|.*LocalDiskShuffleDataIO")) {
      return Optional.of("another plugin writes the shuffles");
    }
    if (isOn("spark.io.encryption.enabled")
        || !setting("spark.io.compression.codec").matches("(?i)|.*lz4.*")) {
      return Optional.of("it takes neither spark.io.encryption nor a codec other than lz4");
    }
    return Optional.empty();
  }

  private String manager() {
    return setting("spark.shuffle.manager");
  }

  private boolean isOn(String key) {
    return Boolean.parseBoolean(setting(key));
  }

  private String setting(String key) {
    return Events.text(settings, key).strip();
  }
}
