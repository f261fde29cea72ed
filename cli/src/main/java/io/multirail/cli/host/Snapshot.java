package io.multirail.cli.host;

import static java.util.stream.Collectors.toList;

import com.google.gson.Gson;
import com.google.gson.JsonParseException;
import io.multirail.host.HostDescription;
import io.multirail.rail.Cidr;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A host's description as a JSON file. The fields are the file's members. */
public final class Snapshot {
  private static final long MAX_BYTES = 16 << 20;

  private int formatVersion;

  /** The address that Spark or Hadoop uses there. Absent if unknown. */
  private @Nullable String ownAddress;

  private Map<String, String> hostFile = new TreeMap<>();
  private Map<String, List<String>> addresses = new TreeMap<>();
  private Map<String, String> facts = new TreeMap<>();

  private Snapshot() {}

  public static Snapshot of(HostDescription host, Map<String, String> hostFile) {
    Snapshot snapshot = new Snapshot();
    snapshot.formatVersion = HostDescription.FORMAT_VERSION;
    snapshot.hostFile = hostFile;
    snapshot.facts = host.facts;
    host.addresses()
        .forEach(
            (name, list) ->
                snapshot.addresses.put(name, list.stream().map(Cidr::toString).collect(toList())));
    return snapshot;
  }

  public Snapshot withOwnAddress(Optional<InetAddress> address) {
    ownAddress = address.map(own -> own.getHostAddress().replaceFirst("%.*", "")).orElse(null);
    return this;
  }

  Optional<InetAddress> ownAddress() {
    return Optional.ofNullable(ownAddress).map(text -> Cidr.parse(text).address);
  }

  /** Throws {@link IllegalArgumentException}, naming the file, if it is no snapshot. */
  public static Snapshot read(Path file) throws IOException {
    try {
      if (Files.isDirectory(file) || Files.size(file) > MAX_BYTES) {
        throw new IllegalArgumentException("expected a file of 16 MiB at most");
      }
      Snapshot snapshot = new Gson().fromJson(Files.readString(file), Snapshot.class);
      if (snapshot == null || snapshot.formatVersion == 0) {
        throw new IllegalArgumentException("it has no formatVersion");
      }
      snapshot.check();
      return snapshot;
    } catch (JsonParseException | IllegalArgumentException | CharacterCodingException e) {
      String cause = String.valueOf(e.getMessage()).lines().findFirst().orElse("");
      throw new IllegalArgumentException(
          file + " is not a snapshot that this version can read: " + cause, e);
    }
  }

  private void check() {
    if (formatVersion != HostDescription.FORMAT_VERSION) {
      throw new IllegalArgumentException(
          "its format is " + formatVersion + ", not " + HostDescription.FORMAT_VERSION);
    }
    if (hasNull(facts)
        || hasNull(hostFile)
        || hasNull(addresses)
        || addresses.values().stream().flatMap(List::stream).anyMatch(Objects::isNull)) {
      throw new IllegalArgumentException("a value is null");
    }
    addresses.values().forEach(list -> list.forEach(Cidr::parse));
    Optional.ofNullable(ownAddress).ifPresent(Cidr::parse);
  }

  private static boolean hasNull(Map<String, ?> map) {
    return map == null || map.values().stream().anyMatch(Objects::isNull);
  }

  public HostDescription description() {
    Map<String, List<Cidr>> parsed = new TreeMap<>();
    addresses.forEach(
        (name, list) -> parsed.put(name, list.stream().map(Cidr::parse).collect(toList())));
    return new HostDescription(facts, parsed);
  }

  /** The settings that the host's own file gave. */
  public Map<String, String> hostFile() {
    return hostFile;
  }
}
