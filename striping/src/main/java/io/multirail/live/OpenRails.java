package io.multirail.live;

import io.multirail.config.EngineOptions;
import io.multirail.config.Keys;
import io.multirail.config.Settings;
import io.multirail.fetch.Fetcher;
import io.multirail.fetch.shared.FetcherContext;
import io.multirail.fetch.shared.PeerLock;
import io.multirail.host.HostDescription;
import io.multirail.rail.Cause;
import io.multirail.rail.Cause.Code;
import io.multirail.rail.Rail;
import io.multirail.select.LocalRails;
import io.multirail.select.NicBinding;
import io.multirail.select.ProcessFacts;
import io.multirail.select.Protection;
import io.multirail.select.Verdict;
import io.multirail.serve.Server;
import io.multirail.status.RailSnapshot;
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
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Opens and closes an engine's rails to match the host and the settings, and tells the fetcher, the
 * server's peers and the adapter. Any thread may call it.
 */
public final class OpenRails {

  private static final int MAX_GONE_RAILS = 16;

  private final ProcessIdentity process;
  private final Platform platform;
  private final EngineOptions options;
  private final Transports transports;
  private final @Nullable Server server;
  private final Fetcher fetcher;
  private final Runnable startPacing;
  private final RailStates account;
  final Optional<InetAddress> ownAddress;
  private final Map<String, RailListeners> listeners = new ConcurrentHashMap<>();
  private final List<Consumer<Advertisement>> followers = new ArrayList<>();
  private List<Rail> inUse = List.of();
  private Protection protection = Protection.NONE;
  private boolean closed;
  private volatile Advertisement advertisement;

  /** {@code startPacing} has {@link #pace} called from then on, and may be run again. */
  public OpenRails(
      ProcessIdentity process,
      Platform platform,
      Transports transports,
      @Nullable Server server,
      Fetcher fetcher,
      Runnable startPacing) {
    this.process = process;
    this.platform = platform;
    options = fetcher.context.options;
    this.transports = transports;
    this.server = server;
    this.fetcher = fetcher;
    this.startPacing = startPacing;
    account = new RailStates(process.name, server != null && !options.security.authenticates);
    ownAddress = Optional.ofNullable(process.ownHost).flatMap(ProcessFacts::addressOf);

    Advertisement empty = new Advertisement(options.processId, process.name, Map.of());
    advertisement =
        ownAddress
            .map(own -> empty.withJobAddress(new InetSocketAddress(own, process.ownPort)))
            .orElse(empty);
  }

  /** Those to which the job's own traffic has been found protected since the last call. */
  List<InetAddress> takeProtectedPeers() {
    List<InetAddress> taken = List.copyOf(fetcher.context.protectedPeers);
    taken.forEach(fetcher.context.protectedPeers::remove);
    return taken;
  }

  public Advertisement advertisement() {
    return advertisement;
  }

  public synchronized void follow(Consumer<Advertisement> follower) {
    followers.add(follower);
    follower.accept(advertisement);
  }

  public List<RailSnapshot> status() {
    Map<String, RailSnapshot> rails = account.snapshots();
    fetcher.describe(rails);
    listeners.forEach(
        (name, rail) ->
            Optional.ofNullable(rails.get(name))
                .ifPresent(snapshot -> snapshot.servedBytes = rail.servedBytes.sum()));
    return new ArrayList<>(rails.values());
  }

  /** Makes a {@link SelfCall} on one TCP rail. Returns whether it was answered. */
  public boolean callSelf() throws InterruptedException {
    FetcherContext shared = fetcher.context;
    Fetcher caller = new Fetcher(options, shared.landings, shared.routes, shared.clock);
    Advertisement self;
    synchronized (this) {
      Optional<Rail> rail = inUse.stream().filter(each -> !each.kind.isRdma()).findFirst();
      if (closed || server == null || rail.isEmpty()) {
        return false;
      }
      String name = rail.get().name;
      caller.use(Map.of(rail.get(), listenersOf(name).transport), options.settings, protection);
      self = advertisement.only(name);
    }
    return SelfCall.make(caller, self);
  }

  public void pace() {
    fetcher.pace();
    listeners.values().forEach(rail -> rail.allowance.refill(platform.nanoTime()));
  }

  public synchronized void openGiven(List<Rail> rails, Protection rule) {
    protection = rule;
    Map<String, Cause> unusable = new HashMap<>();
    List<Rail> opened = openAll(rails, protection, options.settings, unusable);
    account.noteGiven(rails, opened, unusable, options.settings);
    use(opened, options.settings);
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
    ProcessFacts facts =
        new ProcessFacts(process.ordinal, ownAddress, options.security.encryption().isPresent())
            .holding(inUse, protection);
    Map<String, Cause> unusable = facts.unusable;
    LocalRails choice;
    List<Rail> opened;
    // A rail that will not open changes the choice: TCP on the same port may take its place.
    do {
      choice = LocalRails.choose(host, settings, facts);
      opened = openAll(choice.rails(), choice.protection, settings, unusable);
    } while (opened.size() < choice.rails().size());
    boolean complete = unusable.isEmpty() && addresses(opened) == addresses(choice.rails());
    protection = choice.protection;
    List<Rail> rails = withThoseDown(opened, choice, host);
    account.noteChosen(choice, rails, cause);
    use(rails, settings);
    forgetGoneRails();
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

  /** Interfaces may come and go for weeks. The latest that carried anything keep their counters. */
  private void forgetGoneRails() {
    List<RailSnapshot> gone = status();
    gone.removeIf(rail -> rail.reason.code != Code.GONE);
    long carriers = 0;
    for (RailSnapshot rail : gone) {
      if ((!rail.matters() || ++carriers > MAX_GONE_RAILS)
          && listenersOf(rail.name).areAllClosed()) {
        listeners.remove(rail.name);
        fetcher.context.forget(rail.name);
        account.forget(rail.name);
      }
    }
  }

  private List<Rail> openAll(
      List<Rail> rails, Protection rule, Settings settings, Map<String, Cause> unusable) {
    NicBinding ties = new NicBinding(rule, platform.host().routes());
    List<Rail> opened = new ArrayList<>();
    for (Rail rail : rails) {
      try {
        Transport transport = transports.driving(rail.kind);
        opened.add(
            listeners
                .computeIfAbsent(
                    rail.name, name -> new RailListeners(transport, server, platform::nanoTime))
                .open(rail, rule.host, ties, settings.get(Keys.PORT_RANGE)));
      } catch (IOException | RuntimeException e) {
        Cause why = Cause.of(e, Code.UNUSABLE);
        unusable.put(rail.name, new Cause(Code.UNUSABLE, why.detail, why.fix));
      }
    }
    return opened;
  }

  /** A rail that has only lost its link stays open: it has failed, and its probes will mend it. */
  private List<Rail> withThoseDown(List<Rail> opened, LocalRails choice, HostDescription host) {
    List<Rail> rails = new ArrayList<>();
    for (Verdict verdict : choice.verdicts) {
      (verdict.isDown() ? inUse : opened)
          .stream()
              .filter(rail -> rail.name.equals(verdict.name()))
              .filter(rail -> !verdict.isDown() || listenersOf(rail.name).isIntact(rail, host))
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
      driven.put(rail, listenersOf(rail.name).transport);
      ports.put(rail, listenersOf(rail.name).port());
      wanted.put(rail.name, rail.atEachAddress());
      if (rail.maxRateMbps > 0) {
        startPacing.run();
      }
    }
    listeners.forEach((name, each) -> each.keepOnly(wanted.getOrDefault(name, List.of())));
    fetcher.use(driven, settings, protection);
    advertise(server == null ? Map.of() : ports);
  }

  private void advertise(Map<Rail, Integer> ports) {
    Advertisement next = advertisement.revised(ports);
    if (advertisement.revision == 0 || !Arrays.equals(contentOf(next), contentOf(advertisement))) {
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
    return new Advertisement(rails.processId, rails.name, ports).toBytes();
  }

  private RailListeners listenersOf(String railName) {
    return Objects.requireNonNull(listeners.get(railName));
  }

  private static int addresses(List<Rail> rails) {
    return rails.stream().mapToInt(rail -> rail.atEachAddress().size()).sum();
  }
}
