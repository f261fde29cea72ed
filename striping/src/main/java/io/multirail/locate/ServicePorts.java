package io.multirail.locate;

import static java.util.stream.Collectors.toSet;

import io.multirail.config.Keys;
import io.multirail.config.Settings;
import io.multirail.engine.Engine;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The ports on which a node's service advertises: those that it can get. Thread-safe. */
public final class ServicePorts implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ServicePorts.class);

  private final InetAddress address;
  private final Engine engine;
  private final Set<Integer> reserved;
  private final List<AdvertisementPort> open = new ArrayList<>();
  private final Map<Integer, String> refusals = new TreeMap<>();
  private @Nullable MetricsPort metrics;
  private boolean closed;

  /** It leaves the {@code reserved} ports to other services, which may start later. */
  public ServicePorts(InetAddress address, Engine engine, Set<Integer> reserved) {
    this.address = address;
    this.engine = engine;
    this.reserved = Set.copyOf(reserved);
  }

  /** Tries the port once, however often it is called. Returns whether this call opened it. */
  public synchronized boolean tryOpen(int port) {
    if (closed || refusals.containsKey(port) || open.stream().anyMatch(p -> p.port() == port)) {
      return false;
    }
    InetSocketAddress where = new InetSocketAddress(address, port);
    if (reserved.contains(port)) {
      return refuse(
          port, "Cannot advertise rails on " + where + ": it is configured for another service");
    }
    try {
      open.add(AdvertisementPort.of(where, engine));
      return true;
    } catch (IOException e) {
      return refuse(port, String.valueOf(e.getMessage()));
    }
  }

  /** Does nothing unless {@code metricsPort} is set. {@code ownHost} is as the engine has it. */
  public synchronized void openMetrics(Settings settings, String ownHost) {
    int port = settings.get(Keys.METRICS_PORT);
    try {
      if (port > 0) {
        String host =
            ownHost.isEmpty() || ownHost.equals("0.0.0.0")
                ? InetAddress.getLocalHost().getCanonicalHostName()
                : ownHost;
        metrics = new MetricsPort(new InetSocketAddress(address, port), host, engine);
      }
    } catch (IOException e) {
      LOG.warn("Cannot give metrics on metricsPort {}: {}", port, e.toString());
    }
  }

  /** The first port that was opened. Throws, with the cause for each port, if none was. */
  public synchronized int first() throws IOException {
    if (open.isEmpty()) {
      throw new IOException(
          String.join("; ", refusals.values()) + "; servicePort names another port");
    }
    return open.get(0).port();
  }

  @Override
  public synchronized void close() {
    closed = true;
    if (metrics != null) {
      metrics.close();
      metrics = null;
    }
    for (AdvertisementPort port : open) {
      try {
        port.close();
      } catch (IOException e) {
        LOG.warn("Could not close port {}", port.port(), e);
      }
    }
  }

  private boolean refuse(int port, String why) {
    refusals.put(port, why);
    LOG.warn("{}. Clients that ask only there will not find the rails", why);
    return false;
  }

  /** The ports that a Hadoop configuration promises to services, which may start later. */
  public static Set<Integer> reservedBy(Function<String, Map<String, String>> valuesByRegex) {
    return valuesByRegex.apply("\\.port$").values().stream()
        .map(String::trim)
        .filter(value -> value.matches("\\d{1,5}"))
        .map(Integer::valueOf)
        .collect(toSet());
  }
}
