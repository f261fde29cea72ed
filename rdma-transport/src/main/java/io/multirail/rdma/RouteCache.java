package io.multirail.rdma;

import io.multirail.memory.LruMap;
import io.multirail.rail.RailKind;
import java.net.InetAddress;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The routes of one port. On InfiniBand each is a question to the one subnet manager, so a host is
 * asked for once, however many executors it has. Only the rail's thread calls it.
 */
final class RouteCache {
  private static final int MAX_HOSTS = 16_384;
  private static final long LIFE_NANOS = TimeUnit.MINUTES.toNanos(10);

  private static final class Entry {
    /** Empty if the dial that asked did not get one. */
    final CompletableFuture<byte[]> route = new CompletableFuture<>();

    final long askedNanos = System.nanoTime();
  }

  /** One dial's part. */
  final class Query {
    private final InetAddress host;
    private @Nullable Entry entry;
    private boolean asks;

    private Query(InetAddress host) {
      this.host = host;
    }

    /** Calls one of the two, now or once another dial has its answer. */
    @SuppressWarnings("FutureReturnValueIgnored") // Neither throws.
    void find(Consumer<byte[]> use, Runnable ask) {
      Entry known = entries.get(host);
      asks = known == null || System.nanoTime() - known.askedNanos > LIFE_NANOS;
      if (known != null && !asks) {
        entry = known;
        known.route.thenAccept(
            route -> {
              if (route.length > 0) {
                use.accept(route);
              } else {
                ask.run();
              }
            });
        return;
      }
      if (keepsRoutes) {
        entry = new Entry();
        entries.put(host, entry);
      }
      ask.run();
    }

    void onFound(Supplier<byte[]> route) {
      if (asks && entry != null) {
        entry.route.complete(route.get());
      }
    }

    /** The fabric may have changed. */
    void onFailed() {
      if (entry != null && (asks || entry.route.isDone())) {
        entries.remove(host, entry);
        entry.route.complete(new byte[0]);
      }
    }
  }

  private final Map<InetAddress, Entry> entries = new LruMap<>(MAX_HOSTS);
  private final boolean keepsRoutes;

  /** On Ethernet the kernel makes up a route by itself. */
  RouteCache(RailKind kind) {
    keepsRoutes = kind == RailKind.IB;
  }

  Query to(InetAddress host) {
    return new Query(host);
  }
}
