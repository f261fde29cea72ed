package io.multirail.select;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toUnmodifiableList;

import io.multirail.config.Keys;
import io.multirail.config.Locality;
import io.multirail.config.Settings;
import io.multirail.host.HostDescription;
import io.multirail.rail.BandwidthSource;
import io.multirail.rail.Cause;
import io.multirail.rail.Cause.Code;
import io.multirail.rail.Rail;
import io.multirail.rail.RailPair;
import io.multirail.rail.RailState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Which of a host's ports one process uses: a pure function of the host and the settings. */
public final class LocalRails {
  /** Enough to lose a tie for small transfers. */
  private static final int FAR_LATENCY_MICROS = 1;

  /** One for every RDMA port, interface and included loopback address. */
  public final List<Verdict> verdicts;

  private final HostDescription host;
  private final Settings settings;

  /** It has a further say for each peer. */
  public final Protection protection;

  public final Optional<JobCables> jobCables;

  private LocalRails(
      List<Verdict> verdicts,
      HostDescription host,
      Settings settings,
      Protection protection,
      @Nullable JobAddress way) {
    jobCables = Optional.ofNullable(way).flatMap(job -> JobCables.under(job, host));
    this.protection = protection;
    this.verdicts = verdicts;
    this.host = host;
    this.settings = settings;
  }

  public static LocalRails choose(HostDescription host, Settings settings, ProcessFacts process) {
    JobAddress way =
        process.ownAddress.flatMap(address -> JobAddress.find(host, address)).orElse(null);

    List<CandidatePort> ports = new CandidatePorts(host, settings, process, way).all();
    Protection protection = Protection.over(ports, host, settings, process, way);
    Map<CandidatePort, Verdict> verdicts = new HashMap<>();
    for (CandidatePort port : ports) {
      PortScreening.reject(port, settings, protection)
          .or(() -> Optional.ofNullable(process.unusable.get(port.name)))
          .ifPresent(why -> verdicts.put(port, Verdict.idle(port, why)));
    }
    List<CandidatePort> usable = new ArrayList<>(ports);
    usable.removeAll(verdicts.keySet());
    PortMerging sharing = new PortMerging(host, settings, usable, way, protection);
    sharing.merged.forEach((port, why) -> verdicts.put(port, Verdict.idle(port, why)));
    usable.removeAll(verdicts.keySet());

    Locality locality = settings.get(Keys.LOCALITY);
    NumaPlacement placement = new NumaPlacement(host.numa(), usedAmong(usable, settings));
    Map<String, Cause> shunned = placement.shunned(locality, process.ordinal);
    Map<CandidatePort, Rail> rails = new LinkedHashMap<>();
    for (CandidatePort port : usable) {
      Cause reason = shunned.get(port.capacity);
      if (reason != null) {
        verdicts.put(port, Verdict.idle(port, reason));
      } else {
        boolean far = locality == Locality.PREFER && placement.isFar(port);
        rails.put(port, sharing.withAlternates(port, port.toRail(far ? FAR_LATENCY_MICROS : 0)));
      }
    }
    PathSelection paths = PathSelector.selectAlike(List.copyOf(rails.values()), settings);
    rails.forEach((port, rail) -> verdicts.put(port, judge(port, rail, paths, protection)));

    List<Verdict> inOrder = ports.stream().map(verdicts::get).collect(toUnmodifiableList());
    return new LocalRails(inOrder, host, settings, protection, way);
  }

  private static List<CandidatePort> usedAmong(List<CandidatePort> usable, Settings settings) {
    List<Rail> rails = usable.stream().map(port -> port.toRail(0)).collect(toList());
    List<RailPair> active = PathSelector.selectAlike(rails, settings).active;
    return usable.stream()
        .filter(port -> active.stream().anyMatch(pair -> pair.local.name.equals(port.name)))
        .collect(toList());
  }

  private static Verdict judge(
      CandidatePort port, Rail rail, PathSelection paths, Protection protection) {
    RailPair alike = new RailPair(rail, rail);
    if (!paths.active.contains(alike)) {
      Cause shared = new Cause(Code.OUTRANKED, "verbs drive this port, as " + rail.port);
      Cause why = paths.standbyReasons.getOrDefault(alike, shared);
      return new Verdict(port, RailState.STANDBY, why, rail, 0);
    }
    String reason =
        rail.bandwidthSource == BandwidthSource.ASSUMED
            ? "in the top tier; its speed is unknown, so its weight is assumed"
            : "in the top tier";
    if (protection.confinement().isPresent() && !protection.isFree(rail) && port.hasOwnAddress()) {
      reason = protection.confinement().get();
    } else if (rail.routed) {
      reason += "; it is the job's address, and the routing table chooses its NIC";
    }
    if (rail.maxRateMbps > 0) {
      reason += "; maxRate holds it to " + rail.maxRateMbps + " Mbit/s";
    }
    Cause why = new Cause(Code.CHOSEN, reason);
    return new Verdict(port, RailState.USED, why, rail, paths.expectedShare(alike));
  }

  /** The {@code include} line that keeps a host's other verbs rails and leaves this one out. */
  static Optional<String> includeWithout(String railName, List<Rail> rails) {
    String others =
        rails.stream()
            .filter(rail -> rail.kind.isRdma() && !rail.name.equals(railName))
            .map(each -> each.name)
            .collect(joining(","));
    return others.isEmpty() ? Optional.empty() : Optional.of("include=" + others);
  }

  /** The rails to listen on and advertise: those used and those standing by. */
  public List<Rail> rails() {
    return railsOf(verdicts);
  }

  static List<Rail> railsOf(List<Verdict> verdicts) {
    return verdicts.stream().flatMap(v -> v.rail().stream()).collect(toUnmodifiableList());
  }

  /** Whole sentences for the log, those of {@link Settings#warnings} included. */
  public List<String> warnings() {
    List<String> warnings = new ArrayList<>(settingWarnings());
    warnings.addAll(HostWarnings.ofPorts(host.hostName(), verdicts));
    ArpFolding.find(host, rails()).ifPresent(folding -> warnings.add(folding.toString()));
    return warnings;
  }

  /** The part of {@link #warnings} about settings that miss their mark on this host. */
  public List<String> settingWarnings() {
    return HostWarnings.ofSettings(host.hostName(), verdicts, settings);
  }
}
