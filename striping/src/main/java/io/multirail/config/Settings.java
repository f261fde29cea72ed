package io.multirail.config;

import io.multirail.rail.RailKind;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Checked settings: the job's, overlaid by the application's file and the host's. Immutable. */
public final class Settings {
  private enum Layer {
    HOST_FILE,
    APPLICATION_FILE,
    JOB
  }

  private final Map<String, Stated> stated = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final List<String> warnings = new ArrayList<>();
  private final List<Assignment> job;
  private final String prefix;
  private final List<Assignment> applicationFile;
  private final List<Assignment> hostFile;

  private Settings(List<Assignment> job, String prefix) {
    this(job, prefix, List.of(), null);
  }

  /** Reads the host file unless its lines are given. */
  private Settings(
      List<Assignment> job,
      String prefix,
      List<Assignment> applicationFile,
      @Nullable List<Assignment> hostFile) {
    this.job = List.copyOf(job);
    this.prefix = prefix;
    this.applicationFile = List.copyOf(applicationFile);
    job.forEach(assignment -> put(assignment, prefix, Layer.JOB));
    applicationFile.forEach(assignment -> put(assignment, "", Layer.APPLICATION_FILE));
    this.hostFile = hostFile == null ? readHostFile(get(Keys.HOST_FILE)) : List.copyOf(hostFile);
    this.hostFile.forEach(assignment -> put(assignment, "", Layer.HOST_FILE));
  }

  /**
   * Takes the keys under the prefix, and then the host file that they name. A host file that does
   * not exist is a {@linkplain #warnings warning}: drivers, and hosts that need none, go without.
   *
   * @throws SettingsException for an unknown key, a bad value or an unreadable host file
   */
  public static Settings parse(String prefix, Map<String, String> all) {
    String dotted = prefix.isEmpty() || prefix.endsWith(".") ? prefix : prefix + ".";
    List<Assignment> job = new ArrayList<>();
    new TreeMap<>(all).forEach((key, value) -> job.add(new Assignment(key, value, "")));
    job.removeIf(assignment -> !assignment.isUnder(dotted));
    return new Settings(job, dotted);
  }

  /** As {@link #parse}, for keys without a prefix. */
  public static Settings of(Map<String, String> bare) {
    return parse("", bare);
  }

  /** As {@link #parse}, for keys with Spark's prefix, Hadoop's or none. The last of a key wins. */
  public static Settings of(List<Assignment> job) {
    return new Settings(job, "");
  }

  /**
   * With these lines in place of the host file's.
   *
   * @throws SettingsException for an unknown key or a bad value
   */
  public Settings withHostFile(List<Assignment> lines) {
    return new Settings(job, prefix, applicationFile, lines);
  }

  /**
   * With these lines in place of the application file's.
   *
   * @throws SettingsException for an unknown key, a bad value or a setting that is not live
   */
  public Settings withApplicationFile(List<Assignment> lines) {
    Settings next = new Settings(job, prefix, lines, hostFile);
    next.warnings.addAll(warnings);
    return next;
  }

  /** Each setting that is stated differently here, with a sentence that says how and where. */
  public Map<Setting<?>, String> changesSince(Settings before) {
    Set<String> keys = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    keys.addAll(stated.keySet());
    keys.addAll(before.stated.keySet());
    Map<Setting<?>, String> changes = new LinkedHashMap<>();
    for (String key : keys) {
      Stated now = stated.get(key);
      Stated then = before.stated.get(key);
      String was = then == null ? "unset" : then.quoted();
      Setting<?> setting = KeyNames.find(key).orElseThrow();
      if (now == null) {
        String place = Objects.requireNonNull(then).place();
        changes.put(setting, key + " was " + was + " in " + place + ", and is now unset");
      } else if (!now.quoted().equals(was)) {
        changes.put(
            setting,
            key + " was " + was + ", and is now " + now.quoted() + ", from " + now.place());
      }
    }
    return changes;
  }

  public <T> T get(Setting<T> setting) {
    return sourced(setting).value;
  }

  public <T> Sourced<T> sourced(Setting<T> setting) {
    Stated given = stated.get(setting.name);
    if (given == null) {
      return new Sourced<>(setting.defaultValue, false, "default");
    }
    @SuppressWarnings("unchecked") // The setting of this name parsed it.
    T value = (T) given.value;
    String place = given.assignment.place;
    return new Sourced<>(value, true, setting + (place.isEmpty() ? "" : " in " + place));
  }

  /**
   * A rail's value. {@code rail.NAME} beats {@code KIND}; then a file beats the job; then an
   * earlier name beats a later one.
   */
  public Sourced<Integer> ofRail(RailProperty property, RailKind kind, List<String> names) {
    return sourced(
        names.stream()
            .map(property::ofRail)
            .filter(setting -> stated.containsKey(setting.name))
            .min(Comparator.comparing(this::layerOf))
            .orElseGet(() -> property.of(kind)));
  }

  /** Every NAME of a {@code rail.NAME} setting. */
  public Set<String> namedRails() {
    Set<String> names = new TreeSet<>();
    for (String key : stated.keySet()) {
      if (key.startsWith("rail.")) {
        names.add(key.substring("rail.".length(), key.lastIndexOf('.')));
      }
    }
    return names;
  }

  /** What the user gave, by bare key. */
  public Map<String, String> stated() {
    Map<String, String> texts = new LinkedHashMap<>();
    stated.forEach((key, given) -> texts.put(key, given.assignment.value));
    return texts;
  }

  /** The part of {@link #stated} that the host file gave. */
  public Map<String, String> statedByHostFile() {
    Map<String, String> texts = stated();
    stated.forEach(
        (key, given) -> {
          if (given.layer != Layer.HOST_FILE) {
            texts.remove(key);
          }
        });
    return texts;
  }

  /** What deserves a log line but does not stop the job. */
  public List<String> warnings() {
    return List.copyOf(warnings);
  }

  private Layer layerOf(Setting<?> setting) {
    return Objects.requireNonNull(stated.get(setting.name)).layer;
  }

  private List<Assignment> readHostFile(String name) {
    try {
      return name.isEmpty() ? List.of() : Assignment.read(Path.of(name));
    } catch (NoSuchFileException e) {
      warnings.add("hostFile " + name + " is not on this host, so only the job's settings apply");
      return List.of();
    } catch (IOException e) {
      throw new SettingsException("hostFile " + name + " cannot be read: " + e);
    }
  }

  private void put(Assignment assignment, String jobPrefix, Layer layer) {
    String prefix = jobPrefix;
    for (String known : List.of(Keys.SPARK_PREFIX, Keys.HADOOP_PREFIX)) {
      prefix = assignment.isUnder(known) ? known : prefix;
    }
    String key = assignment.key.substring(prefix.length());
    String place = assignment.place.isEmpty() ? "" : assignment.place + ": ";
    Setting<?> setting = KeyNames.find(key).orElse(null);
    if (setting == null
        && key.startsWith("rail.")
        && assignment.value.matches("\\d+\\.[a-zA-Z]+[\\s=].*")) {
      throw new SettingsException(
          String.format(
              "%sthe key %s was cut at a colon; in a properties file such as spark-defaults.conf,"
                  + " write %s\\:%s",
              place, assignment.key, assignment.key, assignment.value));
    }
    if (setting == null) {
      throw new SettingsException(
          String.format(
              "%sunknown setting %s; the nearest valid one is %s%s",
              place, assignment.key, prefix, KeyNames.nearest(key)));
    }
    if (layer == Layer.HOST_FILE && setting.equals(Keys.HOST_FILE)) {
      throw new SettingsException(place + "a host file cannot name another hostFile");
    }
    if (layer == Layer.APPLICATION_FILE && !setting.live) {
      throw new SettingsException(
          place + setting + " cannot change while an application runs; set it in the job");
    }
    try {
      Object value = setting.parser.apply(assignment.value);
      stated.put(setting.name, new Stated(assignment, value, layer));
    } catch (IllegalArgumentException e) {
      throw new SettingsException(
          String.format(
              "%sbad value \"%s\" for %s: %s",
              place, assignment.value, assignment.key, e.getMessage()));
    }
  }

  @Override
  public String toString() {
    return stated().toString();
  }

  private static final class Stated {
    final Assignment assignment;
    final Object value;
    final Layer layer;

    Stated(Assignment assignment, Object value, Layer layer) {
      this.assignment = assignment;
      this.value = value;
      this.layer = layer;
    }

    String quoted() {
      return '"' + assignment.value + '"';
    }

    String place() {
      return assignment.place.isEmpty() ? "the job's settings" : assignment.place;
    }
  }
}
