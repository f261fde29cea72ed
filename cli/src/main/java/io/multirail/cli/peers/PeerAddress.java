package io.multirail.cli.peers;

import io.multirail.locate.AdvertisementPort;
import io.multirail.locate.ServerFacts;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the {@code multirail serve} that a PEER argument names. */
public final class PeerAddress {
  public static final int DEFAULT_PORT = 7447;
  public static final String SYNTAX =
      "HOST, HOST:PORT or [IPV6]:PORT, where `multirail serve` runs.";

  private static final Duration TIMEOUT = Duration.ofSeconds(5);
  private static final Pattern WITH_PORT = Pattern.compile("(\\[.+]|[^:\\s]+)(?::(\\d{1,5}))?");

  private PeerAddress() {}

  public static ServerFacts ask(String peer, int defaultPort) throws IOException {
    boolean bareIpv6 = peer.matches("[^\\[]*:.*:.*");
    Matcher parts = WITH_PORT.matcher(bareIpv6 ? "[" + peer + "]" : peer);
    if (!parts.matches()) {
      throw new IllegalArgumentException("the peer \"" + peer + "\" is not " + SYNTAX);
    }
    int port = parts.group(2) == null ? defaultPort : Integer.parseInt(parts.group(2));
    return AdvertisementPort.ask(new InetSocketAddress(parts.group(1), port), TIMEOUT);
  }
}
