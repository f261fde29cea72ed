package io.multirail.lab.chaos;

import io.multirail.lab.cluster.SparkCluster;
import io.multirail.lab.net.Fabric;
import io.multirail.lab.net.Host;
import io.multirail.lab.net.Nic;
import io.multirail.lab.net.Pause;
import java.util.List;
import java.util.Locale;

/** One mishap on one worker, and when it begins and ends. */
final class Fault {
  enum Kind {
    CUT,
    LINK_DOWN,
    SLOW_DOWN,
    RESET,
    /** Of the worker's executor; the rail plays no part. */
    PAUSE,
    NO_CARRIER,
    /** The interface is deleted, and made again at the end. */
    REMOVAL,
    /** It loses its address, and gets another at the end. */
    RENUMBERING,
    /** The host file excludes it. */
    DRAIN,
    /** The host file gives it a {@code maxRate}. */
    CAP,
    /** The host file gives it another weight and number of connections. */
    NEW_WEIGHT,
    /** The host file is cut short in mid-line; the rail plays no part. */
    BAD_FILE;

    /** Executors take a few seconds to notice these, and their ends. */
    boolean changesRails() {
      return compareTo(NO_CARRIER) > 0;
    }

    boolean editsFile() {
      return compareTo(DRAIN) >= 0;
    }
  }

  /** From an executor's working directory, which lies two levels under its host's. */
  static final String HOST_FILE = "../../host.conf";

  static final int HEALTHY_MBPS = 200;
  private static final int SLOW_MBPS = 5;

  final Kind kind;
  final int worker;
  final int rail;
  final long startMillis;
  final long endMillis;

  Fault(Kind kind, int worker, int rail, long startMillis, long endMillis) {
    this.kind = kind;
    this.worker = worker;
    this.rail = rail;
    this.startMillis = startMillis;
    this.endMillis = endMillis;
  }

  /**
   * An executor that is ending cannot be paused, and one that starts on a bad file gets no rails.
   */
  boolean needsExecutor() {
    return kind == Kind.PAUSE || kind == Kind.BAD_FILE;
  }

  /** Causes it, and returns what ends it. */
  Runnable inflict(SparkCluster cluster) {
    Host host = cluster.fabric().workers().get(worker);
    Nic nic = host.nic(Fabric.railName(rail));
    switch (kind) {
      case CUT:
        nic.cut();
        return nic::mend;
      case LINK_DOWN:
        nic.down();
        return nic::up;
      case SLOW_DOWN:
        nic.shape(SLOW_MBPS);
        return () -> nic.shape(HEALTHY_MBPS);
      case RESET:
        nic.resetConnections();
        return () -> {};
      case PAUSE:
        return new Pause(List.of(cluster.executorOn(host)))::resume;
      case NO_CARRIER:
        nic.setCarrier(false);
        return () -> nic.setCarrier(true);
      case REMOVAL:
        nic.remove();
        return () -> {
          nic.insert();
          nic.shape(HEALTHY_MBPS);
        };
      case RENUMBERING:
        nic.dropAddress();
        return nic::takeOtherAddress;
      case DRAIN:
        return edit(host, "exclude = " + Fabric.MANAGEMENT + "," + nic.name());
      case CAP:
        return edit(host, "rail." + nic.name() + ".maxRate = " + SLOW_MBPS);
      case NEW_WEIGHT:
        return edit(host, "rail." + nic.name() + ".bandwidth = 25g\ntcp.links = 3");
      case BAD_FILE:
        return edit(host, "exclude = *\nrail." + nic.name() + ".band");
    }
    throw new AssertionError(kind);
  }

  private static Runnable edit(Host host, String text) {
    String file = host.name() + "/host.conf";
    host.lab().save(file, text);
    return () -> host.lab().save(file, "");
  }

  @Override
  public String toString() {
    return String.format(
        Locale.ROOT,
        "%s on worker%d%s%s",
        kind.name().toLowerCase(Locale.ROOT).replace('_', ' '),
        worker + 1,
        kind == Kind.PAUSE || kind == Kind.BAD_FILE ? "" : " " + Fabric.railName(rail),
        kind == Kind.RESET ? "" : " for " + (endMillis - startMillis) + " ms");
  }
}
