package io.multirail.engine;

import io.multirail.block.FetchSession;
import io.multirail.config.Assignment;
import io.multirail.config.EngineOptions;
import io.multirail.config.Settings;
import io.multirail.config.Version;
import io.multirail.fetch.Fetcher;
import io.multirail.host.HostLimits;
import io.multirail.live.HostWatch;
import io.multirail.live.OpenRails;
import io.multirail.live.Platform;
import io.multirail.live.Transports;
import io.multirail.memory.Landings;
import io.multirail.memory.PagePool;
import io.multirail.rail.Cause;
import io.multirail.rail.RateLimiter;
import io.multirail.security.Security;
import io.multirail.serve.BlockSource;
import io.multirail.serve.Server;
import io.multirail.status.EngineStatus;
import io.multirail.status.PathStatus;
import io.multirail.status.RailSnapshot;
import io.multirail.status.Usage;
import io.multirail.transport.PinAccount;
import io.multirail.wire.Advertisement;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One process's rails, fetcher and server, and the threads that drive them: all that an adapter
 * needs. Any thread may call it.
 */
public final class Engine implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Engine.class);

  /** Spilling has threads of its own, so that a stalled spill disk does not hold up serving. */
  private static final int SPILL_THREADS = 4;

  /**
   * Memory that was not used for this many stall timeouts goes back. It outlasts the pause between
   * two stages, since pages that are freed and made again scatter over the C library's arenas.
   */
  private static final int STALL_TIMEOUTS_TO_TRIM = 10;

  private final Platform platform;
  private final Platform.Timer timer;
  private final AtomicBoolean closed = new AtomicBoolean();
  private final AtomicBoolean pacing = new AtomicBoolean();
  private final PagePool fetchingPages;
  private final PagePool servingPages;
  private final Landings landings;
  private final Transports transports;
  private final @Nullable Server server;
  private final OpenRails rails;
  private final Fetcher fetcher;

  private final HostWatch watch;

  Engine(EngineBuilder builder) {
    LOG.info("{} runs Multirail Shuffle {}", builder.process.name, Version.current());
    platform = builder.platform;
    timer = platform.timer("watchdog");
    EngineOptions options =
        new EngineOptions(
            platform.newProcessId(), builder.settings, builder.security, builder.peerTimeout);
    MemoryLimit memory = new MemoryLimit(builder.settings, builder.directMemoryBytes);
    servingPages = memory.forServing(builder.source != null);
    fetchingPages = memory.forFetching(builder.source != null);
    landings =
        new Landings(fetchingPages, builder.spillFiles, platform.pool("spill", SPILL_THREADS));
    Executor disk = platform.pool("disk", HostLimits.of(builder.settings).diskThreads());
    BlockSource source = builder.source;
    server =
        source == null ? null : new Server(options, source, servingPages, disk, platform::nanoTime);
    PinAccount pins = new PinAccount(memory.pinnedBytes(source != null), fetchingPages::onPinned);
    transports = new Transports(builder.settings, builder.security, pins, platform.transports());

    fetcher = new Fetcher(options, landings, platform.host().routes(), platform::nanoTime);
    rails =
        new OpenRails(builder.process, platform, transports, server, fetcher, this::startPacing);
    watch = new HostWatch(builder.process.name, builder.settings, platform.host(), rails);

    if (builder.rails == null) {
      watch.start(platform.timer("host"));
    } else {
      rails.openGiven(builder.rails, builder.protection);
    }

    long stallNanos = options.stallNanos;
    repeat(fetcher::tick, options.tickNanos);
    repeat(fetchingPages::trim, STALL_TIMEOUTS_TO_TRIM * stallNanos);
    if (server != null) {
      repeat(servingPages::trim, STALL_TIMEOUTS_TO_TRIM * stallNanos);
      repeat(server::sweep, stallNanos);
    }
  }

  public static EngineBuilder builder(Settings settings, Security security) {
    return new EngineBuilder(settings, security);
  }

  /** What peers need in order to fetch from here, as it is now. */
  public Advertisement advertisement() {
    return rails.advertisement();
  }

  public boolean demandsTls() {
    return fetcher.context.options.security.encryption().isPresent();
  }

  /** Hands over the present advertisement and each later one, in order. It must not block. */
  public void followRails(Consumer<Advertisement> follower) {
    rails.follow(follower);
  }

  /**
   * Takes these lines in place of the application file's earlier ones.
   *
   * @throws io.multirail.config.SettingsException if one is bad, in which case nothing changes
   */
  public void useApplicationFile(List<Assignment> lines) {

    watch.onApplicationFile(lines);
  }

  /**
   * Readies this JVM for its first fetch, at both ends, in about a tenth of a second. Returns
   * whether it could.
   */
  public boolean warmUp() throws InterruptedException {
    return rails.callSelf();
  }

  public FetchSession newSession() {
    return fetcher.newSession();
  }

  /** Tries every path to the peer now, standbys too. Never completes exceptionally. */
  public CompletableFuture<List<PathStatus>> probe(Advertisement peer) {
    return fetcher.probe(peer);
  }

  /** Tries the paths to a few peers, so that the status stays true while nothing is fetched. */
  public void checkSomePeers() {
    fetcher.checkSomePeers();
  }

  /** For a node service: frees all that an application's fetchers hold here. */
  public void forget(String appId) {
    if (server != null) {
      server.forget(appId);
    }
  }

  /** Every port of the host, the idle ones too. */
  public List<RailSnapshot> rails() {
    return rails.status();
  }

  /** Why the host file's present text is not in force. */
  public Optional<Cause> refusedFile() {
    return watch.refusedFile();
  }

  /** The rails, and what the engine holds, which takes another visit to each peer. */
  public EngineStatus status() {
    Map<Usage.Of, Long> usage = new EnumMap<>(Usage.Of.class);
    usage.put(Usage.Of.MEMORY_BYTES, fetchingPages.reservedBytes() + servingPages.reservedBytes());
    usage.put(Usage.Of.ALLOCATED_BYTES, fetchingPages.directBytes() + servingPages.directBytes());
    usage.put(Usage.Of.PINNED_BYTES, fetchingPages.pinnedBytes());
    usage.put(Usage.Of.SPILLED_BYTES, landings.spilledBytes());
    usage.put(Usage.Of.COPIED_BYTES, fetchingPages.copiedBytes());
    usage.put(Usage.Of.SPILL_FILES, (long) landings.liveSpillFiles());
    usage.put(Usage.Of.UNFINISHED_BATCHES, (long) fetcher.unfinishedBatchCount());
    usage.put(Usage.Of.OUTGOING_CONNECTIONS, (long) fetcher.connectionCount());
    if (server != null) {
      usage.put(Usage.Of.ACCEPTED_CONNECTIONS, (long) server.connectionCount());
      usage.put(Usage.Of.LEASES, (long) server.leaseCount());
      usage.put(Usage.Of.OPEN_FILES, (long) server.openFileCount());
    }
    return new EngineStatus(rails(), new Usage(usage));
  }

  /** Fails the unfinished fetches and closes every port. Delivered blocks stay readable. */
  @Override
  public void close() {
    if (!closed.compareAndSet(false, true)) {
      return;
    }
    rails.close();
    platform.close();
    fetcher.close();
    transports.close();
    if (server != null) {
      server.dropLeases();
    }
  }

  private void startPacing() {
    if (!pacing.getAndSet(true)) {
      repeat(rails::pace, RateLimiter.REFILL_NANOS);
    }
  }

  private void repeat(Runnable task, long everyNanos) {
    Runnable survivor =
        () -> {
          try {
            task.run();
          } catch (Throwable e) {
            // Were the timer to stop, no deadline would hold any more.
            LOG.error("The watchdog missed a round", e);
          }
        };
    timer.repeat(survivor, everyNanos);
  }
}
