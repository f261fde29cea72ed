package io.multirail.hadoop;

import io.multirail.config.Keys;
import io.multirail.config.Settings;
import io.multirail.locate.ServiceDirectory;
import io.multirail.wire.Advertisement;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.net.URL;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.util.Time;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the NodeManagers' rails for a task, and follows them across restarts. Thread-safe. */
public final class NodeServices {
  @FunctionalInterface
  public interface Use {
    void of(Advertisement service) throws IOException, InterruptedException;
  }

  private static final Logger LOG = LoggerFactory.getLogger(NodeServices.class);
  private static final int SHORT_WAITS_PER_STALL_TIMEOUT = 20;

  private final ServiceDirectory directory;
  private final boolean fallback;
  private final long restartMillis;
  private final long peerTimeoutNanos;
  private final long pauseMillis;
  private final long stallMillis;
  private final Set<String> seenWithRails = ConcurrentHashMap.newKeySet();
  private final Set<String> warnedOf = ConcurrentHashMap.newKeySet();
  private volatile boolean metSilence;
  private volatile @Nullable String lastRefusal;

  /** A restart gets the time that Hadoop's settings give it over HTTP. */
  public NodeServices(Settings settings, Configuration conf) {
    directory = new ServiceDirectory(settings, HadoopSettings.peerTimeout(conf));
    peerTimeoutNanos = HadoopSettings.peerTimeout(conf).toNanos();
    fallback = settings.get(Keys.FALLBACK);
    stallMillis = settings.get(Keys.STALL_TIMEOUT).toMillis();
    boolean recovery = conf.getBoolean(YarnConfiguration.NM_RECOVERY_ENABLED, false);
    restartMillis =
        conf.getBoolean(MRJobConfig.SHUFFLE_FETCH_RETRY_ENABLED, recovery)
            ? conf.getInt(MRJobConfig.SHUFFLE_FETCH_RETRY_TIMEOUT_MS, 30_000)
            : 0;
    pauseMillis = conf.getInt(MRJobConfig.SHUFFLE_FETCH_RETRY_INTERVAL_MS, 1000);
  }

  /**
   * Runs {@code use} with the advertisement beside that URL of Hadoop's own handler, and again with
   * each new one that a restart brings.
   *
   * @throws RailFailure if the host has no rails, or those of its present process failed
   */
  public void use(URL host, Use use) throws IOException, InterruptedException {
    Advertisement service = find(host);
    long waitedNanos = 0;
    while (true) {
      try {
        use.of(service);
        return;
      } catch (RailFailure failure) {
        if (failure.map().isPresent() || Thread.currentThread().isInterrupted()) {
          throw failure;
        }
        directory.invalidate(service);
        // New rails do not renew the wait. Hadoop's scheduler has retries of its own.
        waitedNanos += failure.nanosWaited();
        if (waitedNanos >= peerTimeoutNanos) {
          throw failure;
        }
        Advertisement present = find(host);
        if (!present.supersedes(service)) {
          throw failure;
        }
        LOG.info("{} has restarted or changed; copying goes on over its new rails", present);
        service = present;
      }
    }
  }

  /** Hands over the service's present rails, if it tells them. */
  void refresh(Advertisement known, Consumer<Advertisement> found) {
    directory.refresh(known, found);
  }

  /** Whether HTTP takes over. The first time for a host, the log says why. */
  public boolean fallsBackAfter(URL host, RailFailure failure) {
    if (!fallback) {
      lastRefusal = failure.getMessage();
    } else if (warnedOf.add(host.getAuthority())) {
      LOG.warn("Falling back to HTTP for {}: {}", host.getAuthority(), failure.getMessage());
    }
    return fallback;
  }

  /** Why the rails last failed with no HTTP to take over. */
  Optional<String> lastRefusal() {
    return Optional.ofNullable(lastRefusal);
  }

  private Advertisement find(URL host) throws IOException, InterruptedException {
    // A host that never showed rails is probably a stock one, for which HTTP need not wait.
    boolean worthWaiting = !fallback || seenWithRails.contains(host.getAuthority());
    long deadlineMillis = Time.monotonicNow() + (worthWaiting ? restartMillis : 0);
    while (true) {
      try {
        Advertisement service = lookUp(host, worthWaiting);
        seenWithRails.add(host.getAuthority());
        return service;
      } catch (RailFailure failure) {
        // A restarting NodeManager refuses. A silent one is left to HTTP, which waits for it anew.
        boolean silent = failure.getCause() instanceof SocketTimeoutException;
        if ((silent && fallback) || Time.monotonicNow() >= deadlineMillis) {
          seenWithRails.remove(host.getAuthority());
          throw failure;
        }
        Thread.sleep(pauseMillis);
      }
    }
  }

  /** A firewall that swallows look-ups costs a reducer one full wait, and not one for each host. */
  private Advertisement lookUp(URL stock, boolean worthWaiting)
      throws RailFailure, InterruptedException {
    long startMillis = Time.monotonicNow();
    Future<Advertisement> answer = directory.find(stock.getHost(), stock.getPort());
    try {
      return metSilence && !worthWaiting
          ? answer.get(stallMillis / SHORT_WAITS_PER_STALL_TIMEOUT, TimeUnit.MILLISECONDS)
          : answer.get();
    } catch (ExecutionException e) {
      if (Time.monotonicNow() - startMillis > stallMillis) {
        metSilence = true;
      }
      throw RailFailure.ofHost(Objects.requireNonNull(e.getCause()));
    } catch (TimeoutException e) {
      throw RailFailure.ofHost(
          new IOException(
              "Like an earlier host, it is slow to advertise rails; see the firewall", e));
    }
  }
}
