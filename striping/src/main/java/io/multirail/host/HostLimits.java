package io.multirail.host;

import com.sun.management.UnixOperatingSystemMXBean;
import io.multirail.config.Keys;
import io.multirail.config.Setting;
import io.multirail.config.Settings;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * How much of the host one engine may take: what a setting states, or else a share of what the host
 * allows. The shares of the descriptors add up to three quarters, so the host program keeps the
 * rest.
 */
public final class HostLimits {
  /** Enough for one reply, which may hold a range of each block of its batch. */
  private static final int MIN_OPEN_FILES = 256;

  /** Enough for one fetcher to dial all its connections at once. */
  private static final int MIN_PASSING = 16;

  private static final int ACCEPTED_PER_STATED_CONNECTION = 4;
  private static final int MAX_CONNECTIONS = 16_384;
  private static final int LINUX_EPHEMERAL_PORTS = 28_232;
  private static final Path PORT_RANGE = Path.of("/proc/sys/net/ipv4/ip_local_port_range");

  private final Settings settings;
  private final long descriptors;
  private final int ephemeralPorts;
  private final int cores;

  HostLimits(Settings settings, long descriptors, int ephemeralPorts, int cores) {
    this.settings = settings;
    this.descriptors = descriptors;
    this.ephemeralPorts = ephemeralPorts;
    this.cores = cores;
  }

  public static HostLimits of(Settings settings) {
    return new HostLimits(
        settings,
        ((UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean())
            .getMaxFileDescriptorCount(),
        countEphemeralPorts(),
        Runtime.getRuntime().availableProcessors());
  }

  public int outgoingConnections() {
    // Other processes of the host draw on the same TCP ports.
    long allowed = Math.min(descriptors / 4, ephemeralPorts / 4);
    return statedOr(Keys.MAX_CONNECTIONS, within(allowed, 8, MAX_CONNECTIONS));
  }

  public int acceptedConnections() {
    int stated = settings.get(Keys.MAX_CONNECTIONS);
    return stated > 0
        ? ACCEPTED_PER_STATED_CONNECTION * stated
        : within(descriptors / 4, 8, ACCEPTED_PER_STATED_CONNECTION * MAX_CONNECTIONS);
  }

  /** Accepted connections in their handshake; as many again may be on their way out. */
  public int passingConnections() {
    return Math.max(
        MIN_PASSING, statedOr(Keys.MAX_CONNECTIONS, within(descriptors / 16, 1, MAX_CONNECTIONS)));
  }

  public int openFiles() {
    return Math.max(
        MIN_OPEN_FILES, statedOr(Keys.MAX_OPEN_FILES, within(descriptors / 8, 1, 8_192)));
  }

  /** More than the cores, as they mostly wait. */
  public int diskThreads() {
    return statedOr(Keys.DISK_THREADS, within(2L * cores, 8, 256));
  }

  public int tcpThreads() {
    return statedOr(Keys.TCP_THREADS, within(Math.max(Math.min(cores, 16), cores / 2), 1, 64));
  }

  private int statedOr(Setting<Integer> setting, int derived) {
    int stated = settings.get(setting);
    return stated > 0 ? stated : derived;
  }

  private static int within(long value, int min, int max) {
    return (int) Math.max(min, Math.min(max, value));
  }

  private static int countEphemeralPorts() {
    try {
      String[] ends = Files.readAllLines(PORT_RANGE).get(0).strip().split("\\s+", 2);
      return Integer.parseInt(ends[1]) - Integer.parseInt(ends[0]) + 1;
    } catch (IOException hidden) {
      return LINUX_EPHEMERAL_PORTS; // Some sandboxes hide the file.
    }
  }
}
