package io.multirail.cli.host;

import io.multirail.config.Assignment;
import io.multirail.config.Keys;
import io.multirail.config.Settings;
import io.multirail.host.HostDescription;
import io.multirail.select.ProcessFacts;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that give a command a job's settings. */
public final class SettingsOptions {
  /** Each is switches that together encrypt Spark's own transfer. */
  private static final List<List<String>> ENCRYPTING =
      List.of(
          List.of("spark.ssl.rpc.enabled"),
          List.of("spark.network.crypto.enabled", "spark.authenticate"),
          List.of("spark.authenticate.enableSaslEncryption", "spark.authenticate"));

  @Option(
      names = {"-f", "--file"},
      paramLabel = "FILE",
      description = "Read settings from a spark-defaults.conf, a template or a host file.")
  private List<Path> files = new ArrayList<>();

  @Option(
      names = {"-s", "--set", "--conf"},
      paramLabel = "KEY=VALUE",
      description = "A setting, with or without its prefix. Beats --file.")
  private List<String> assignments = new ArrayList<>();

  @Option(
      names = "--executor",
      paramLabel = "N",
      description = "Which of the host's executors to stand for, under locality=rotate.")
  private int executor;

  @Option(
      names = "--address",
      paramLabel = "HOST",
      description =
          "The name or address that Spark or Hadoop uses on this host. Default: SPARK_LOCAL_IP, or"
              + " the host's name.")
  private @Nullable String address;

  public int executor() {
    return executor;
  }

  /** Empty for the host's name. */
  String ownHost() {
    return address != null ? address : System.getenv().getOrDefault("SPARK_LOCAL_IP", "");
  }

  /** As {@link #ownAddress()}, but a stated one must be among the host's. */
  public Optional<InetAddress> ownAddress(HostDescription host) throws IOException {
    process(host, ownAddress());
    return ownAddress();
  }

  /** The job's address on this host. */
  public Optional<InetAddress> ownAddress() {
    return ProcessFacts.addressOf(ownHost());
  }

  /** {@code usual} is the job's address unless {@code --address} is given. */
  ProcessFacts process(HostDescription host, Optional<InetAddress> usual) throws IOException {
    Optional<InetAddress> own = address == null ? usual : ownAddress();
    if (address != null && own.filter(host::hasAddress).isEmpty()) {
      throw new IllegalArgumentException(
          "--address " + address + " is no address of " + host.hostName());
    }
    return new ProcessFacts(executor, own, encryptionDemand().isPresent());
  }

  /** The setting of Spark's that would put the job's rails under TLS. */
  Optional<String> encryptionDemand() throws IOException {
    Map<String, String> values = new HashMap<>();
    stated().forEach(each -> values.put(each.key.strip(), each.value.strip()));
    return ENCRYPTING.stream()
        .filter(keys -> keys.stream().allMatch(key -> Boolean.parseBoolean(values.get(key))))
        .map(keys -> keys.get(0))
        .findFirst();
  }

  /** Whether {@code --address} was given. */
  public boolean statesAddress() {
    return address != null;
  }

  public Settings forThisHost() throws IOException {
    return Settings.of(job());
  }

  /** For another host, whose host file is not here but was saved with its description. */
  public Settings withHostFile(Map<String, String> saved, String place) throws IOException {
    List<Assignment> all = job();
    all.add(new Assignment(Keys.HOST_FILE.name, "", ""));
    saved.forEach((key, value) -> all.add(new Assignment(key, value, place)));
    return Settings.of(all);
  }

  private List<Assignment> job() throws IOException {
    List<Assignment> job = stated();
    job.removeIf(each -> each.isUnder("spark.") && !each.isUnder(Keys.SPARK_PREFIX));
    return job;
  }

  private List<Assignment> stated() throws IOException {
    List<Assignment> job = new ArrayList<>();
    for (Path file : files) {
      job.addAll(SettingsFile.read(file));
    }
    for (String assignment : assignments) {
      String[] parts = assignment.split("=", 2);
      if (parts.length < 2) {
        throw new IllegalArgumentException("--set expects KEY=VALUE, but found " + assignment);
      }
      job.add(new Assignment(parts[0], parts[1], ""));
    }
    return job;
  }
}
