package io.multirail.select;

import static java.util.stream.Collectors.joining;

import io.multirail.config.Keys;
import io.multirail.config.Settings;
import io.multirail.host.NetInterface;
import io.multirail.host.RdmaPort;
import io.multirail.rail.Cause;
import io.multirail.rail.Cause.Code;
import io.multirail.rail.RailKind;
import java.util.Arrays;
import java.util.Optional;
import java.util.Set;

/** Rules out the ports that cannot be rails, whatever else the host has. */
final class PortScreening {
  private PortScreening() {}

  /** Why a port is out; absent if it has a usable address. */
  static Optional<Cause> reject(CandidatePort port, Settings settings, Protection protection) {
    Optional<Cause> cause = reject(port, settings);
    // A port that may not be used anyway needs no mending.
    return cause
        .filter(why -> why.code == Code.UNUSABLE || why.code == Code.LINK_DOWN)
        .flatMap(why -> protection.whyHeldBack(port))
        .or(() -> cause);
  }

  private static Optional<Cause> reject(CandidatePort port, Settings settings) {
    RailKind kind = port.kind().orElse(null);
    if (kind == null) {
      return unfit("no reliable connections (as on EFA), so not a verbs rail");
    }
    Set<RailKind> kinds = settings.get(Keys.KINDS);
    if (!kinds.contains(kind)) {
      String wider =
          Arrays.stream(RailKind.values())
              .filter(other -> other == kind || kinds.contains(other))
              .map(String::valueOf)
              .collect(joining(",", "kinds=", ""));
      return Optional.of(new Cause(Code.FILTERED, "kinds leaves out " + kind).unless(wider));
    }
    Optional<Cause> filtered =
        PortAddress.whyFiltered(port.name, port::matches, port::matches, settings);
    Optional<Cause> addressless =
        port.usableAddress().isPresent()
            ? Optional.empty()
            : whyNoAddress(port, settings, filtered);
    // What the user left out is no fault, whatever its state.
    if (addressless.isPresent() && (!addressless.get().remedy.isEmpty() || filtered.isPresent())) {
      return addressless;
    }
    return port.verbsPort()
        .map(PortScreening::rejectVerbs)
        .orElseGet(() -> port.netInterface().flatMap(nic -> rejectInterface(port, nic)))
        .or(() -> addressless);
  }

  private static Optional<Cause> whyNoAddress(
      CandidatePort port, Settings settings, Optional<Cause> filtered) {
    Optional<PortAddress> best = port.addresses.stream().filter(a -> !a.isAutomatic()).findFirst();
    if (best.isPresent()) {
      return best.get().whyUnused(settings);
    }
    if (filtered.isPresent()) {
      return unfit(filtered.get().text() + ", and has no IP address");
    }
    // Hosts and containers see many virtual functions that are meant for others.
    if (port.verbsPort().map(RdmaPort::isVirtualFunction).orElse(true)) {
      return unfit("no IP address");
    }
    NetInterface nic = port.netInterface().orElse(null);
    if (nic != null) {
      return fault("rdma_cm needs an IP address on " + nic.bond().orElse(nic), "give it one");
    }
    return port.kind().equals(Optional.of(RailKind.IB))
        ? fault("rdma_cm needs an IPoIB interface", "load ib_ipoib and give it an address")
        : fault("it has no interface in this network namespace", "give the container one");
  }

  private static Optional<Cause> rejectVerbs(RdmaPort rdma) {
    if (rdma.lacksSubnetManager()) {
      return fault(
          "the link is up but has no subnet manager", "start opensm on one host of the fabric");
    }
    if (!rdma.isActive()) {
      return Optional.of(new Cause(Code.LINK_DOWN, "the port's state is " + rdma.state()));
    }
    if (rdma.netInterface.filter(NetInterface::isBackupMember).isPresent()) {
      return unfit("a backup member of its bond");
    }
    if (rdma.isBalancedWithAnotherCard()) {
      return unfit("its bond balances over several RDMA devices, which only TCP can follow");
    }
    return rdma.lacksDeviceFiles()
        ? fault(
            "device files are missing from /dev/infiniband",
            "load rdma_ucm, or pass that folder to the container")
        : Optional.empty();
  }

  private static Optional<Cause> rejectInterface(CandidatePort port, NetInterface nic) {
    if (nic.bond().isPresent()) {
      return unfit("a member of " + nic.bond().get());
    }
    if (nic.isUp() && nic.hasCarrier()) {
      return Optional.empty();
    }
    String why = nic.isUp() ? "no carrier" : "the interface is down";
    boolean missed =
        port.address().isPresent() && (nic.whyHostOnly().isEmpty() || port.hasOwnAddress());
    return Optional.of(new Cause(missed ? Code.LINK_DOWN : Code.UNFIT, why));
  }

  private static Optional<Cause> unfit(String why) {
    return Optional.of(new Cause(Code.UNFIT, why));
  }

  private static Optional<Cause> fault(String why, String fix) {
    return Optional.of(new Cause(Code.UNUSABLE, why, fix));
  }
}
