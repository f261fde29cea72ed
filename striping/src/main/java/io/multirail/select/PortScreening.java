package io.multirail.select;

import static java.util.stream.Collectors.joining;

import io.multirail.config.Keys;
import io.multirail.config.Settings;
import io.multirail.host.NetInterface;
import io.multirail.host.RdmaPort;
import io.multirail.rail.RailKind;
import java.util.Arrays;
import java.util.Optional;
import java.util.Set;

/** Rules out the ports that cannot be rails, whatever else the host has. */
final class PortScreening {
  private PortScreening() {}

  /** The verdict on a port that is out; absent if the port has a usable address. */
  static Optional<Verdict> reject(CandidatePort port, Settings settings, Protection protection) {
    Optional<Verdict> verdict = reject(port, settings);
    // A port that may not be used anyway needs no mending.
    return verdict
        .filter(out -> out.isFault() || out.isDown())
        .flatMap(out -> protection.whyHeldBack(port))
        .map(why -> Verdict.idle(port, why))
        .or(() -> verdict);
  }

  private static Optional<Verdict> reject(CandidatePort port, Settings settings) {
    RailKind kind = port.kind().orElse(null);
    if (kind == null) {
      return idle(port, "no reliable connections (as on EFA), so not a verbs rail");
    }
    Set<RailKind> kinds = settings.get(Keys.KINDS);
    if (!kinds.contains(kind)) {
      String wider =
          Arrays.stream(RailKind.values())
              .filter(other -> other == kind || kinds.contains(other))
              .map(String::valueOf)
              .collect(joining(",", "kinds=", ""));
      return Optional.of(Verdict.idle(port, new Reason("kinds leaves out " + kind, wider)));
    }
    Optional<Verdict> addressless = rejectByAddress(port, settings);
    // What the user left out is no fault, whatever its state.
    if (addressless.isPresent()
        && (!addressless.get().reason().remedy().isEmpty()
            || whyFiltered(port, settings).isPresent())) {
      return addressless;
    }
    return port.verbsPort()
        .map(rdma -> rejectVerbs(port, rdma))
        .orElseGet(() -> port.netInterface().flatMap(nic -> rejectInterface(port, nic)))
        .or(() -> addressless);
  }

  private static Optional<Verdict> rejectByAddress(CandidatePort port, Settings settings) {
    if (port.usableAddress().isPresent()) {
      return Optional.empty();
    }
    Optional<PortAddress> best =
        port.addresses().stream().filter(a -> !a.isAutomatic()).findFirst();
    if (best.isPresent()) {
      return best.get().whyUnused(settings).map(reason -> Verdict.idle(port, reason));
    }
    Optional<Reason> filtered = whyFiltered(port, settings);
    if (filtered.isPresent()) {
      return idle(port, filtered.get().text() + ", and has no IP address");
    }
    // Hosts and containers see many virtual functions that are meant for others.
    if (port.verbsPort().map(RdmaPort::isVirtualFunction).orElse(true)) {
      return idle(port, "no IP address");
    }
    return Optional.of(
        Verdict.faulty(
            port,
            port.netInterface()
                .map(
                    nic ->
                        "rdma_cm needs an IP address on "
                            + nic.bond().orElse(nic)
                            + "; give it one")
                .orElse(
                    port.kind().equals(Optional.of(RailKind.IB))
                        ? "rdma_cm needs an IPoIB interface; load ib_ipoib and give it an address"
                        : "it has no interface in this network namespace; give the container one")));
  }

  private static Optional<Verdict> rejectVerbs(CandidatePort port, RdmaPort rdma) {
    if (rdma.lacksSubnetManager()) {
      return Optional.of(
          Verdict.faulty(
              port,
              "the link is up but has no subnet manager; start opensm on one host of the fabric"));
    }
    if (!rdma.isActive()) {
      return Optional.of(Verdict.down(port, "the port's state is " + rdma.state()));
    }
    if (rdma.netInterface().filter(NetInterface::isBackupMember).isPresent()) {
      return idle(port, "a backup member of its bond");
    }
    if (rdma.lacksDeviceFiles()) {
      return Optional.of(
          Verdict.faulty(
              port,
              "device files are missing from /dev/infiniband; load rdma_ucm, or pass that folder to"
                  + " the container"));
    }
    return Optional.empty();
  }

  private static Optional<Verdict> rejectInterface(CandidatePort port, NetInterface nic) {
    if (nic.bond().isPresent()) {
      return idle(port, "a member of " + nic.bond().get());
    }
    if (nic.isUp() && nic.hasCarrier()) {
      return Optional.empty();
    }
    String reason = nic.isUp() ? "no carrier" : "the interface is down";
    boolean missed =
        port.address().isPresent() && (nic.whyHostOnly().isEmpty() || port.hasOwnAddress());
    return missed ? Optional.of(Verdict.down(port, reason)) : idle(port, reason);
  }

  private static Optional<Reason> whyFiltered(CandidatePort port, Settings settings) {
    return PortAddress.whyFiltered(port.name(), port::matches, port::matches, settings);
  }

  private static Optional<Verdict> idle(CandidatePort port, String reason) {
    return Optional.of(Verdict.idle(port, new Reason(reason)));
  }
}
