package io.multirail.select;

import io.multirail.host.HostDescription;
import io.multirail.host.NetInterface;
import java.net.Inet4Address;
import java.util.List;
import java.util.Optional;

/**
 * The cables that Spark's or Hadoop's own RPC depends on, which no rail can stand in for.
 * Immutable.
 */
public final class JobCables {
  public static final String SKIP_DEAD_LINKS = "ignore_routes_with_linkdown";

  /** Where the job's address leaves the host first. */
  public final NetInterface nic;

  /** What keeps the address reachable if one cable is pulled; empty if nothing does. */
  public final Optional<String> spare;

  private JobCables(NetInterface nic, Optional<String> spare) {
    this.nic = nic;
    this.spare = spare;
  }

  /** Empty where this host does not show them: in a pod, under a tunnel, or on loopback. */
  static Optional<JobCables> under(JobAddress job, HostDescription host) {
    List<NetInterface> ways = job.routed ? job.uplinks : List.of(job.holder);
    if (ways.isEmpty()
        || host.isKubernetesPod()
        || job.tunnel().isPresent()
        || job.cidr.address.isLoopbackAddress()) {
      return Optional.empty();
    }
    NetInterface nic = ways.get(0).physical();
    if (ways.size() > 1) {
      return Optional.of(
          new JobCables(
              nic, Optional.of("it is routed over " + ways + ", if routes follow their links")));
    }
    if (nic.members().size() > 1) {
      return Optional.of(new JobCables(nic, Optional.of(nic + " is a bond of " + nic.members())));
    }
    return Optional.of(
        new JobCables(
            nic, twinOf(job, host).map(twin -> twin + " is in its subnet, and takes over")));
  }

  /** Whether the job's traffic crosses that port's cable, and has no other way. */
  public boolean dependOn(CandidatePort port) {
    return spare.isEmpty()
        && port.netInterface().map(NetInterface::physical).equals(Optional.of(nic));
  }

  /**
   * Linux answers ARP for the address on such a NIC too, and sends by it once the first has no
   * link.
   */
  private static Optional<NetInterface> twinOf(JobAddress job, HostDescription host) {
    if (job.routed
        || !(job.cidr.address instanceof Inet4Address)
        || host.ipv4Setting(job.holder.name, SKIP_DEAD_LINKS) == 0) {
      return Optional.empty();
    }
    return host.interfaces().stream()
        .filter(
            other ->
                other.isUp()
                    && other.hasCarrier()
                    && !other.physical().equals(job.holder.physical()))
        .filter(other -> host.answersArpForOthers(other.name))
        .filter(
            other -> other.addresses().stream().anyMatch(cidr -> cidr.contains(job.cidr.address)))
        .findFirst();
  }
}
