package io.multirail.live;

import io.multirail.config.Keys;
import io.multirail.config.Settings;
import io.multirail.engine.EngineBuilder;
import io.multirail.fetch.Fetcher;
import io.multirail.fetch.shared.PeerLock;
import io.multirail.host.HostDescription;
import io.multirail.rail.Rail;
import io.multirail.select.LocalRails;
import io.multirail.select.NicBinding;
import io.multirail.select.ProcessFacts;
import io.multirail.select.Protection;
import io.multirail.select.Verdict;
import io.multirail.serve.Server;
import io.multirail.status.RailStatus;
import io.multirail.transport.Transport;
import io.multirail.wire.Advertisement;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Opens and closes an engine's rails to match the host and the settings, and tells the fetcher, the
 * server's peers and the adapter. Any thread may call it.
 */
public final class OpenRails {

  private final EngineBuilder terms;
  private final Transports transports;
  private final @Nullable Server server;
  private final Fetcher fetcher;
  private final Runnable startPacing;
  private final RailStates account;
  private final Optional<InetAddress> ownAddress;
  private final Map<String, RailListeners> listeners = new ConcurrentHashMap<>();
  private final List<Consumer<Advertisement>> followers = new ArrayList<>();
  private List<Rail> inUse = List.of();
  private Protection protection;
  private boolean closed;
  private volatile Advertisement advertisement;

  /**
   * @param startPacing has {@link #pace} called from then on; may be run again
   */
  public OpenRails(
      EngineBuilder terms,
      UUID processId,
      Transports transports,
      @Nullable Server server,
      Fetcher fetcher,
      Runnable startPacing) {
    this.terms = terms;
    this.transports = transports;
    this.server = server;
    this.fetcher = fetcher;
    this.startPacing = startPacing;
    account = new RailStates(terms.name, server != null && !terms.security.authenticates());
    ownAddress = Optional.ofNullable(terms.ownHost).flatMap(ProcessFacts::addressOf);
    protection = terms.protection;
    Advertisement empty = new Advertisement(processId, terms.name, Map.of());
    advertisement =
        ownAddress
            .map(own -> empty.withJobAddress(new InetSocketAddress(own, terms.ownPort)))
            .orElse(empty);
  }

  Optional<InetAddress> ownAddress() {
    return ownAddress;
  }

  /** Those to which the job's own traffic has been found protected since the last call. */
  List<InetAddress> takeProtectedPeers() {
    return fetcher.takeProtectedPeers();
  }

  public Advertisement advertisement() {
    return advertisement;
  }

  public synchronized void follow(Consumer<Advertisement> follower) {
    followers.add(follower);
    follower.accept(advertisement);
  }

  public List<RailStatus> status() {
    return account.status(fetcher.loads(), name -> listenersOf(name).servedBytes.sum());
  }

  public void pace() {
    fetcher.pace();
    listeners.values().forEach(rail -> rail.allowance.refill(terms.platform.nanoTime()));
  }

  public synchronized void openGiven(List<Rail> rails) {
    Map<String, String> unusable = new HashMap<>();
    List<Rail> opened = openAll(rails, protection, terms.settings, unusable);
    account.noteGiven(rails, opened, unusable, terms.settings);
    use(opened, terms.settings);
  }

  /**
   * Returns whether every address that it wants has opened.
   *
   * @param cause for the log; empty at the start
   */
  synchronized boolean match(HostDescription host, Settings settings, String cause) {
    if (closed) {
      return true;
    }
    transports.reconfigure(settings);
    ProcessFacts process =
        new ProcessFacts(terms.ordinal, ownAddress)
            .withEncryption(terms.security.encryption().isPresent())
            .holding(inUse, protection);
    Map<String, String> unusable = new HashMap<>();
    LocalRails choice;
    List<Rail> opened;
    // A rail that will not open changes the choice: TCP on the same port may take its place.
    do {
      choice = LocalRails.choose(host, settings, process.withUnusable(unusable));
      opened = openAll(choice.rails(), choice.protection(), settings, unusable);
    } while (opened.size() < choice.rails().size());
    boolean complete = unusable.isEmpty() && addresses(opened) == addresses(choice.rails());
    protection = choice.protection();
    List<Rail> rails = withThoseDown(opened, choice, host);
    account.noteChosen(choice, rails, cause);
    use(rails, settings);
    return complete;
  }

  /** Once a round. Returns whether a listener has died, which calls for {@link #match}. */
  synchronized boolean sweep() {
    if (closed) {
      return false;
    }
    listeners.values().forEach(RailListeners::closeUnwanted);
    return listeners.values().stream().anyMatch(RailListeners::hasDead);
  }

  /** Waits for a change that is under way. None follows. */
  public synchronized void close() {
    closed = true;
  }

  private List<Rail> openAll(
      List<Rail> rails, Protection rule, Settings settings, Map<String, String> unusable) {
    NicBinding ties = new NicBinding(rule, terms.platform.host().routes());
    List<Rail> opened = new ArrayList<>();
    for (Rail rail : rails) {
      try {
        Transport transport = transports.driving(rail.kind());
        opened.add(
            listeners
                .computeIfAbsent(
                    rail.name(),
                    name -> new RailListeners(transport, server, terms.platform::nanoTime))
                .open(rail, rule.host(), ties, settings.get(Keys.PORT_RANGE)));
      } catch (IOException | RuntimeException e) {
        unusable.put(rail.name(), String.valueOf(e.getMessage()));
      }
    }
    return opened;
  }

  /** A rail that has only lost its link stays open: it has failed, and its probes will mend it. */
  private List<Rail> withThoseDown(List<Rail> opened, LocalRails choice, HostDescription host) {
    List<Rail> rails = new ArrayList<>();
    for (Verdict verdict : choice.verdicts()) {
      (verdict.isDown() ? inUse : opened)
          .stream()
              .filter(rail -> rail.name().equals(verdict.name()))
              .filter(rail -> !verdict.isDown() || listenersOf(rail.name()).isIntact(rail, host))
              .forEach(rails::add);
    }
    return rails;
  }

  private void use(List<Rail> rails, Settings settings) {
    inUse = rails;
    Map<Rail, Transport> driven = new LinkedHashMap<>();
    Map<Rail, Integer> ports = new LinkedHashMap<>();
    Map<String, List<Rail>> wanted = new HashMap<>();
    for (Rail rail : rails) {
      driven.put(rail, listenersOf(rail.name()).transport);
      ports.put(rail, listenersOf(rail.name()).port());
      wanted.put(rail.name(), rail.atEachAddress());
      if (rail.maxRateMbps() > 0) {
        startPacing.run();
      }
    }
    listeners.forEach((name, each) -> each.keepOnly(wanted.getOrDefault(name, List.of())));
    fetcher.use(driven, settings, protection);
    advertise(server == null ? Map.of() : ports);
  }

  private void advertise(Map<Rail, Integer> ports) {
    Advertisement next = advertisement.revised(ports);
    if (advertisement.revision() == 0
        || !Arrays.equals(contentOf(next), contentOf(advertisement))) {
      advertisement = next;
      if (server != null) {
        server.announce(next);
      }
      followers.forEach(follower -> PeerLock.runAlone(() -> follower.accept(next)));
    }
  }

  /** Without its revision, and with the alternates that equality ignores. */
  private static byte[] contentOf(Advertisement rails) {
    Map<Rail, Integer> ports = new LinkedHashMap<>();
    rails.rails().forEach(rail -> ports.put(rail, rails.addressOf(rail).getPort()));
    return new Advertisement(rails.processId(), rails.name(), ports).toBytes();
  }

  private RailListeners listenersOf(String railName) {
    return Objects.requireNonNull(listeners.get(railName));
  }

  private static int addresses(List<Rail> rails) {
    return rails.stream().mapToInt(rail -> rail.atEachAddress().size()).sum();
  }
}
