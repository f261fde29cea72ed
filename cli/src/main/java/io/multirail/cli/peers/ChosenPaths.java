package io.multirail.cli.peers;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import io.multirail.cli.host.HostRails;
import io.multirail.config.Keys;
import io.multirail.config.Settings;
import io.multirail.engine.Engine;
import io.multirail.rail.Rail;
import io.multirail.rail.RailPair;
import io.multirail.wire.Advertisement;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** Some paths to a peer, for an engine that knows no others, so that none can step in unnoticed. */
public final class ChosenPaths {
  /** The peer, with only those rails. */
  public final Advertisement peer;

  private final HostRails host;
  private final List<RailPair> pairs;

  public ChosenPaths(HostRails host, Advertisement whole, List<RailPair> pairs) {
    this.host = host;
    this.pairs = pairs;
    Map<Rail, Integer> ports = new LinkedHashMap<>();
    pairs.forEach(pair -> ports.put(pair.remote, whole.addressOf(pair.remote).getPort()));
    peer = new Advertisement(whole.processId, whole.name, ports);
  }

  public Engine start() throws IOException {
    return start(Map.of(), UnaryOperator.identity());
  }

  public Engine start(Map<String, String> moreSettings, UnaryOperator<Rail> change)
      throws IOException {
    Map<String, String> settings = host.settings.stated();
    settings.remove(Keys.HOST_FILE.name);
    settings.put(
        Keys.PAIRS.name, pairs.stream().map(p -> p.local + "=" + p.remote).collect(joining(",")));
    settings.putAll(moreSettings);
    List<Rail> rails = pairs.stream().map(each -> each.local).map(change).collect(toList());
    return host.engineWith(Settings.of(settings)).rails(rails).start();
  }

  @Override
  public String toString() {
    return pairs.stream().map(String::valueOf).collect(joining(" and "));
  }
}
