package io.multirail.live;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.multirail.config.Assignment;
import io.multirail.config.Keys;
import io.multirail.config.Setting;
import io.multirail.config.Settings;
import io.multirail.config.WatchedFile;
import io.multirail.host.HostDescription;
import io.multirail.host.HostSensor;
import io.multirail.host.NeighbourRoutes;
import io.multirail.rail.Cause;
import io.multirail.rail.Cidr;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Looks at the host and the host file once a second, and has the rails follow. It has a thread of
 * its own, since a file system or a card may keep a read waiting.
 */
public final class HostWatch {
  private static final Logger LOG = LoggerFactory.getLogger(HostWatch.class);
  private static final String HOST_CHANGED = "the host has changed";
  private static final int ROUNDS_PER_GLANCE = 2;

  /** For what a glance misses, such as a bond's member. */
  private static final int ROUNDS_PER_SCAN = 30;

  /** A new IPv6 address, or a new RDMA device, takes a few seconds to become usable. */
  private static final int RETRIES_AFTER_CHANGE = 5;

  private static final int MAX_WITNESSES = 8;

  private final String processName;
  private final HostSensor sensor;
  private final OpenRails rails;
  private final @Nullable WatchedFile hostFile;

  /** Neighbours that have turned out to be protected, the latest last. */
  private final Set<InetAddress> witnesses = new LinkedHashSet<>();

  private Settings settings;
  private long rounds;
  private int retriesLeft;

  // What was last read whole. A read that fails leaves all three as they are.
  private Object glance = "";
  private @Nullable HostDescription host;
  private Map<String, String> ways = Map.of();

  /** Why the rails have yet to be matched with the host and the settings; null if they are. */
  private @Nullable String owed = "";

  private boolean scanOwed = true;
  private boolean failing;

  public HostWatch(String processName, Settings settings, HostSensor sensor, OpenRails rails) {
    this.processName = processName;
    this.settings = settings;
    this.sensor = sensor;
    this.rails = rails;
    String name = settings.get(Keys.HOST_FILE);
    hostFile = name.isEmpty() ? null : new WatchedFile(Path.of(name), this::onHostFile);
  }

  /** Returns once the rails are open, unless the host cannot be read yet. */
  public void start(Platform.Timer timer) {
    follow();
    timer.repeat(this::round, SECONDS.toNanos(1));
  }

  public Optional<Cause> refusedFile() {
    return hostFile == null ? Optional.empty() : hostFile.refusal();
  }

  public synchronized void onApplicationFile(List<Assignment> lines) {
    change(settings.withApplicationFile(lines), "the application's file has changed");
  }

  private synchronized void onHostFile(List<Assignment> lines) {
    change(settings.withHostFile(lines), "the host file has changed");
  }

  private void change(Settings next, String cause) {
    Map<Setting<?>, String> changes = next.changesSince(settings);
    changes.forEach(
        (setting, sentence) -> {
          if (setting.live) {
            LOG.info("{}: {}", processName, sentence);
          } else {
            LOG.warn("{}: {}. That takes a restart of the process.", processName, sentence);
          }
        });
    settings = next;
    if (!changes.isEmpty()) {
      onChange(cause);
      follow();
    }
  }

  private void round() {
    try {
      if (hostFile != null) {
        hostFile.look();
      }
      if (rails.sweep()) {
        onChange(HOST_CHANGED);
      }
    } catch (Throwable e) {
      LOG.error("The rails of {} could not follow a change", processName, e);
    }
    if (++rounds % ROUNDS_PER_GLANCE == 0) {
      follow();
    }
  }

  private synchronized void onChange(String cause) {
    owed = owed == null ? cause : owed;
    scanOwed = true;
    retriesLeft = RETRIES_AFTER_CHANGE + 1;
  }

  /** Whatever fails stays owed, and is tried again at the next glance. */
  private synchronized void follow() {
    try {
      look();
      failing = false;
    } catch (Throwable e) {
      if (!failing) {
        LOG.warn(
            "{} cannot read its host for now, so its rails stay as they are: {}",
            processName,
            e.toString());
      }
      failing = true;
    }
    try {
      if (owed != null && host != null) {
        boolean complete = rails.match(host.with(ways), settings, owed);
        retriesLeft = complete ? 0 : Math.max(0, retriesLeft - 1);
        owed = null;
      }
    } catch (Throwable e) {
      LOG.error("The rails of {} could not follow a change", processName, e);
    }
  }

  private void look() throws IOException {
    Object now = sensor.glance();
    if (host == null || !now.equals(glance) || !survey(host).equals(ways)) {
      scanOwed = true;
      retriesLeft = RETRIES_AFTER_CHANGE + 1;
    }
    scanOwed |= retriesLeft > 0 || rounds % ROUNDS_PER_SCAN == 0;
    if (scanOwed) {
      HostDescription scanned = sensor.scan();
      ways = survey(scanned);
      host = scanned;
      glance = now;
      scanOwed = false;
      owed = owed == null ? HOST_CHANGED : owed;
    }
  }

  /** While the job's NIC is down nothing can be learnt of what protects its traffic. */
  private Map<String, String> survey(HostDescription described) throws IOException {
    InetAddress own = rails.ownAddress.orElse(null);
    if (own == null) {
      return ways;
    }
    Optional<Cidr> near = NeighbourRoutes.neighbourhood(described, own);
    for (InetAddress peer : rails.takeProtectedPeers()) {
      if (near.isPresent()
          && near.get().contains(peer)
          && witnesses.add(peer)
          && witnesses.size() > MAX_WITNESSES) {
        witnesses.remove(witnesses.iterator().next());
      }
    }
    Map<String, String> found = NeighbourRoutes.survey(described, own, witnesses, sensor.routes());
    return found.isEmpty() ? ways : found;
  }
}
