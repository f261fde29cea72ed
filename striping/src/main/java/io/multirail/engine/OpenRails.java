package io.multirail.engine;

import io.multirail.config.Keys;
import io.multirail.config.Settings;
import io.multirail.discovery.HostDescription;
import io.multirail.fetch.Fetcher;
import io.multirail.rail.Rail;
import io.multirail.select.LocalRails;
import io.multirail.select.ProcessFacts;
import io.multirail.select.Verdict;
import io.multirail.serve.Server;
import io.multirail.status.RailStatus;
import io.multirail.transport.Transport;
import io.multirail.wire.Advertisement;
import java.io.IOException;
import java.net.InetAddress;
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
final class OpenRails {
  private static final HostDescription UNKNOWN_HOST = new HostDescription(Map.of(), Map.of());

  private final EngineBuilder terms;
  private final Transports transports;
  private final @Nullable Server server;
  private final Fetcher fetcher;
  private final Runnable startPacing;
  private final RailAccount account;
  private final Optional<InetAddress> ownAddress;
  private final Map<String, Listeners> listeners = new ConcurrentHashMap<>();
  private final List<Consumer<Advertisement>> followers = new ArrayList<>();
  private List<Rail> inUse = List.of();
  private boolean confined;
  private boolean closed;
  private volatile Advertisement advertisement;

  /**
   * @param startPacing has {@link #pace} called from then on; may be run again
   */
  OpenRails(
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
    account = new RailAccount(terms.name, server != null && !terms.security.authenticates());
    ownAddress = Optional.ofNullable(terms.ownHost).flatMap(ProcessFacts::addressOf);
    advertisement = new Advertisement(processId, terms.name, Map.of());
  }

  Advertisement advertisement() {
    return advertisement;
  }

  synchronized void follow(Consumer<Advertisement> follower) {
    followers.add(follower);
    follower.accept(advertisement);
  }

  List<RailStatus> status() {
    return account.status(fetcher.loads(), name -> listenersOf(name).servedBytes.sum());
  }

  void pace() {
    fetcher.pace();
    listeners.values().forEach(rail -> rail.allowance.refill(System.nanoTime()));
  }

  synchronized void openGiven(List<Rail> rails) {
    Map<String, String> unusable = new HashMap<>();
    List<Rail> opened = openAll(rails, UNKNOWN_HOST, terms.settings, unusable);
    account.noteGiven(rails, opened, unusable, terms.settings);
    use(opened, terms.settings);
  }

  /**
   * Returns whether every address that it wants has opened.
   *
   * @param cause for the log; empty at the start
   */
  synchronized boolean match(HostDescription host, Settings settings, String cause) {
    // While a tunnel is made anew, nothing may open outside it.
    if (closed
        || (confined
            && settings.get(Keys.INCLUDE).isEmpty()
            && !host.hasAddress(ownAddress.orElseThrow()))) {
      return true;
    }
    transports.reconfigure(settings);
    ProcessFacts process = new ProcessFacts(terms.ordinal, ownAddress).holding(inUse);
    Map<String, String> unusable = new HashMap<>();
    LocalRails choice;
    List<Rail> opened;
    // A rail that will not open changes the choice: TCP on the same port may take its place.
    do {
      choice = LocalRails.choose(host, settings, process.withUnusable(unusable));
      opened = openAll(choice.rails(), host, settings, unusable);
    } while (opened.size() < choice.rails().size());
    boolean complete = unusable.isEmpty() && addresses(opened) == addresses(choice.rails());
    confined = choice.isConfined();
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
    listeners.values().forEach(Listeners::closeUnwanted);
    return listeners.values().stream().anyMatch(Listeners::hasDead);
  }

  /** Waits for a change that is under way. None follows. */
  synchronized void close() {
    closed = true;
  }

  private List<Rail> openAll(
      List<Rail> rails, HostDescription host, Settings settings, Map<String, String> unusable) {
    List<Rail> opened = new ArrayList<>();
    for (Rail rail : rails) {
      try {
        Transport transport = transports.driving(rail.kind());
        opened.add(
            listeners
                .computeIfAbsent(rail.name(), name -> new Listeners(transport, server))
                .open(rail, host, settings.get(Keys.PORT_RANGE)));
      } catch (IOException e) {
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
    fetcher.use(driven, settings);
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
      followers.forEach(follower -> follower.accept(next));
    }
  }

  /** Without its revision, and with the alternates that equality ignores. */
  private static byte[] contentOf(Advertisement rails) {
    Map<Rail, Integer> ports = new LinkedHashMap<>();
    rails.rails().forEach(rail -> ports.put(rail, rails.addressOf(rail).getPort()));
    return new Advertisement(rails.processId(), rails.name(), ports).toBytes();
  }

  private Listeners listenersOf(String railName) {
    return Objects.requireNonNull(listeners.get(railName));
  }

  private static int addresses(List<Rail> rails) {
    return rails.stream().mapToInt(rail -> rail.atEachAddress().size()).sum();
  }
}
