package io.multirail.cli.doctor;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import io.multirail.cli.host.HostRails;
import io.multirail.host.NetInterface;
import io.multirail.host.RdmaPort;
import io.multirail.rail.BandwidthSource;
import io.multirail.rail.Cause;
import io.multirail.rail.Cause.Code;
import io.multirail.rail.Rail;
import io.multirail.rail.RailKind;
import io.multirail.rail.RailState;
import io.multirail.select.JobCables;
import io.multirail.select.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;

/** The checks that need no peer. */
final class HostChecks {
  private static final long ENOUGH_MEMLOCK_BYTES = 8 << 20;
  private static final int JUMBO_FRAMES_PAY_FROM_MBPS = 25_000;
  private static final int STANDARD_MTU = 1500;
  private static final Set<String> PARAVIRTUAL_DRIVERS =
      Set.of("virtio_net", "vif", "hv_netvsc", "vmxnet3");

  private final HostRails host;
  private final List<Finding> findings = new ArrayList<>();

  private HostChecks(HostRails host) {
    this.host = host;
  }

  static List<Finding> run(HostRails host) {
    HostChecks checks = new HostChecks(host);
    checks.rails();
    checks.settings();
    checks.memlock();
    host.choice.jobCables.ifPresent(checks::jobCables);
    for (Verdict verdict : host.choice.verdicts) {
      checks.port(verdict);
      if (verdict.state == RailState.USED) {
        verdict.port.netInterface().ifPresent(nic -> checks.nic(verdict.rail().orElseThrow(), nic));
      }
    }
    checks.findings.addAll(SubnetCheck.run(host.description, host.choice.rails()));
    return checks.findings;
  }

  private void rails() {
    String used =
        host.choice.verdicts.stream()
            .filter(verdict -> verdict.state == RailState.USED)
            .map(Verdict::name)
            .collect(joining(", "));
    findings.add(
        used.isEmpty()
            ? Finding.problem(
                "rails",
                host.name(),
                "no port can be used, so every fetch falls back to the stock transfer",
                "`multirail rails` gives each port's reason, and the setting that would use it")
            : Finding.ok("rails", host.name(), "data goes over " + used));
  }

  private void settings() {
    for (String warning : host.choice.settingWarnings()) {
      String fix = "correct the name, unless it is meant for other hosts";
      findings.add(Finding.warning("settings", host.name(), warning, fix));
    }
  }

  /** Where that cable is one rail of several, an operator may well think it safe to pull. */
  private void jobCables(JobCables job) {
    List<Verdict> used =
        host.choice.verdicts.stream()
            .filter(verdict -> verdict.state == RailState.USED)
            .collect(toList());
    String detail =
        job.spare
            .map(how -> "the job's address outlasts any one cable: " + how)
            .orElse(
                "the job's own RPC has only this cable, and without it this host's executors are lost");
    findings.add(
        used.size() > 1 && used.stream().anyMatch(verdict -> job.dependOn(verdict.port))
            ? Finding.warning(
                "job-cable",
                job.nic.name,
                detail,
                "use a bond; or put a second NIC in its subnet, with arp_ignore=0 and\nsysctl -w net.ipv4.conf.all."
                    + JobCables.SKIP_DEAD_LINKS
                    + "=1")
            : Finding.ok("job-cable", job.nic.name, detail));
  }

  private void memlock() {
    if (host.description.rdmaPorts().stream().noneMatch(port -> port.kind().isPresent())) {
      findings.add(Finding.ok("verbs", host.name(), "no RDMA port, so verbs are not needed"));
      return;
    }
    OptionalLong limit = host.description.memlockBytes();
    String detail = limit.isEmpty() ? "unlimited" : (limit.getAsLong() >> 10) + " KiB";
    findings.add(
        limit.orElse(Long.MAX_VALUE) >= ENOUGH_MEMLOCK_BYTES
            ? Finding.ok("memlock", host.name(), "memlock is " + detail)
            : Finding.warning(
                "memlock",
                host.name(),
                "memlock is " + detail + ", and RDMA rails want 8 MiB or more",
                "set `* - memlock unlimited` in /etc/security/limits.conf, or"
                    + " LimitMEMLOCK=infinity in the worker's systemd unit"));
  }

  private void port(Verdict verdict) {
    RdmaPort rdma = verdict.port.verbsPort().orElse(null);
    String reason = verdict.reason.text();
    if (verdict.reason.code == Code.HELD_BACK) {
      findings.add(Finding.heldBack(verdict.name(), verdict.reason));
    } else if (verdict.isFault()) {
      Cause why = verdict.reason;
      String fix =
          why.fix.isEmpty() ? "mend that, or leave it out with exclude=" + verdict.name() : why.fix;
      findings.add(
          Finding.problem(rdma == null ? "port" : "verbs", verdict.name(), why.detail, fix));
    } else if (rdma != null && verdict.rail().isPresent()) {
      findings.add(Finding.ok("verbs", verdict.name(), "active, with an IP address"));
      if (verdict.rail().get().kind == RailKind.ROCE) {
        findings.addAll(RoceCheck.run(rdma, verdict.rail().get(), host.settings));
      }
    } else if (verdict.isDown()) {
      String fix =
          "check its cable and switch port, and that its interface is up; if it is spare, set exclude=";
      findings.add(
          verdict.losesCapacity()
              ? Finding.problem("port", verdict.name(), reason, fix + verdict.name())
              : Finding.warning("port", verdict.name(), reason, fix + verdict.name()));
    }
  }

  private void nic(Rail rail, NetInterface nic) {
    if (rail.bandwidthSource == BandwidthSource.DETECTED
        && rail.bandwidthMbps >= JUMBO_FRAMES_PAY_FROM_MBPS
        && rail.mtu <= STANDARD_MTU
        && !nic.isIpoib()) {
      findings.add(
          Finding.warning(
              "mtu",
              rail.name,
              "MTU " + rail.mtu + " costs CPU and speed at " + rail.bandwidthMbps + " Mbit/s",
              "if every host and switch of this network can take it: ip link set "
                  + Finding.shellWord(rail.interfaceName)
                  + " mtu 9000"));
    }
    String driver = nic.physical().driver();
    if (PARAVIRTUAL_DRIVERS.contains(driver)) {
      findings.add(
          Finding.warning(
              "virtual-nic",
              rail.name,
              "a virtual NIC without SR-IOV (" + driver + "), so the hypervisor limits its speed",
              "switch on SR-IOV for this machine (enhanced or accelerated networking)"));
    }
  }
}
