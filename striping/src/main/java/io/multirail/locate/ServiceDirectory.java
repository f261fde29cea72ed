package io.multirail.locate;

import io.multirail.config.Keys;
import io.multirail.config.Settings;
import io.multirail.engine.Daemons;
import io.multirail.memory.LruMap;
import io.multirail.wire.Advertisement;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Finds and remembers the rails of node services, which clients know only by their host and stock
 * shuffle port. Any thread may call it, and no call blocks.
 */
public final class ServiceDirectory {
  private static final int PATIENCE_IN_STALL_TIMEOUTS = 3;
  private static final long FIRST_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
  private static final long LONGEST_PAUSE_NANOS = TimeUnit.SECONDS.toNanos(4);

  /** Hosts come and go. One that is forgotten is asked again. */
  private static final int MAX_SERVICES = 4096;

  private static final int MAX_PORT = 65_535;

  /** Not a round number, since sites space their services by those. */
  private static final int SPARE_DISTANCE = 1013;

  @FunctionalInterface
  interface Asker {
    Advertisement ask(String host, int stockPort) throws IOException;
  }

  private static final class Entry {
    CompletableFuture<Advertisement> answer = new CompletableFuture<>();
    @Nullable Advertisement known;
    boolean asking;
    long failedNanos;
    long pauseNanos;
  }

  private final Asker asker;
  private final Executor threads;
  private final LongSupplier clock;
  private final Map<Map.Entry<String, Integer>, Entry> entries = new LruMap<>(MAX_SERVICES);

  /**
   * Its threads end when idle, so there is nothing to close.
   *
   * @param timeout cuts short the wait for a silent host, which is otherwise three stall timeouts
   */
  public ServiceDirectory(Settings settings, Duration timeout) {
    this(settings, timeout, Executors.newCachedThreadPool(new Daemons("directory")));
  }

  private ServiceDirectory(Settings settings, Duration timeout, Executor threads) {
    this(
        (host, stockPort) ->
            new AdvertisementInquiry(threads, Collections.min(List.of(timeout, patience(settings))))
                .ask(host, advertisementPorts(settings, stockPort))
                .withJobAddress(new InetSocketAddress(host, stockPort)),
        threads,
        System::nanoTime);
  }

  ServiceDirectory(Asker asker, Executor threads, LongSupplier clock) {
    this.asker = asker;
    this.threads = threads;
    this.clock = clock;
  }

  /**
   * The ports on which a service may advertise: {@code servicePort}, or else the one after its
   * stock port and a spare for hosts where the first belongs to another program.
   */
  public static List<Integer> advertisementPorts(Settings settings, int stockPort) {
    if (settings.get(Keys.SERVICE_PORT) > 0) {
      return List.of(settings.get(Keys.SERVICE_PORT));
    }
    int usual = stockPort + 1;
    int above = stockPort + SPARE_DISTANCE;
    int spare = above <= MAX_PORT ? above : stockPort - SPARE_DISTANCE;
    return usual <= MAX_PORT ? List.of(usual, spare) : List.of(spare);
  }

  /**
   * The service's advertisement, or a failure whose cause tells an operator why there is none.
   *
   * <p>Only the first look-up waits for a host that does not answer. Later ones fail at once, and
   * have the host asked again in the background, at growing intervals.
   */
  public CompletableFuture<Advertisement> find(String host, int stockPort) {
    Entry entry;
    CompletableFuture<Advertisement> answer;
    synchronized (this) {
      entry = entries.computeIfAbsent(Map.entry(host, stockPort), key -> new Entry());
      answer = entry.answer.copy();
      boolean pausing =
          entry.pauseNanos > 0 && clock.getAsLong() - entry.failedNanos < entry.pauseNanos;
      if (entry.known != null || entry.asking || pausing) {
        return answer;
      }
      entry.asking = true;
    }
    threads.execute(() -> lookUp(entry, host, stockPort));
    return answer;
  }

  /**
   * Has the next {@link #find} ask afresh, since no rail reached {@code stale}: the service may
   * have restarted. Does nothing if another caller has had it replaced already.
   */
  public synchronized void invalidate(Advertisement stale) {
    entries.values().removeIf(entry -> Objects.equals(stale, entry.known));
  }

  /**
   * Asks the service that advertised {@code known} for its present rails, and hands them to {@code
   * found}. Unlike {@link #invalidate}, this costs nothing if it does not answer.
   */
  public synchronized void refresh(Advertisement known, Consumer<Advertisement> found) {
    entries.forEach(
        (place, entry) -> {
          Advertisement cached = entry.known;
          if (cached != null && cached.processId.equals(known.processId) && !entry.asking) {
            entry.asking = true;
            threads.execute(() -> lookUpAgain(entry, place, cached, found));
          }
        });
  }

  private void lookUpAgain(
      Entry entry,
      Map.Entry<String, Integer> place,
      Advertisement cached,
      Consumer<Advertisement> found) {
    Advertisement present;
    try {
      present = asker.ask(place.getKey(), place.getValue());
    } catch (IOException | RuntimeException silent) {
      present = cached;
    }
    settle(entry, present, CompletableFuture.completedFuture(present)).complete(present);
    found.accept(present);
  }

  private void lookUp(Entry entry, String host, int stockPort) {
    try {
      Advertisement found = asker.ask(host, stockPort);
      settle(entry, found, CompletableFuture.completedFuture(found)).complete(found);
    } catch (IOException | RuntimeException e) {
      settle(entry, null, CompletableFuture.failedFuture(e)).completeExceptionally(e);
    }
  }

  /** Returns what callers wait on, to be completed outside the lock as it runs their code. */
  private synchronized CompletableFuture<Advertisement> settle(
      Entry entry, @Nullable Advertisement found, CompletableFuture<Advertisement> answer) {
    CompletableFuture<Advertisement> awaited = entry.answer;
    entry.answer = answer;
    entry.known = found;
    entry.asking = false;
    if (found == null) {
      entry.failedNanos = clock.getAsLong();
      entry.pauseNanos =
          Math.min(LONGEST_PAUSE_NANOS, Math.max(FIRST_PAUSE_NANOS, 2 * entry.pauseNanos));
    }
    return awaited;
  }

  private static Duration patience(Settings settings) {
    return settings.get(Keys.STALL_TIMEOUT).multipliedBy(PATIENCE_IN_STALL_TIMEOUTS);
  }
}
