package io.multirail.select;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toUnmodifiableList;

import io.multirail.config.Keys;
import io.multirail.config.Locality;
import io.multirail.config.Settings;
import io.multirail.host.HostDescription;
import io.multirail.rail.BandwidthSource;
import io.multirail.rail.Rail;
import io.multirail.rail.RailPair;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Which of a host's ports one process uses: a pure function of the host and the settings. */
public final class LocalRails {
  /** Enough to lose a tie for small transfers. */
  private static final int FAR_LATENCY_MICROS = 1;

  private final List<Verdict> verdicts;
  private final HostDescription host;
  private final Settings settings;

  private final Protection protection;

  private LocalRails(
      List<Verdict> verdicts, HostDescription host, Settings settings, Protection protection) {
    this.protection = protection;
    this.verdicts = verdicts;
    this.host = host;
    this.settings = settings;
  }

  /** The ordinal tells the executors of one host apart, for {@code locality=rotate}. */
  public static LocalRails choose(HostDescription host, Settings settings, int ordinal) {
    return choose(host, settings, ordinal, Map.of());
  }

  /**
   * Chooses again once some rails are known not to work.
   *
   * @param unusable by rail name, the cause and its fix
   */
  public static LocalRails choose(
      HostDescription host, Settings settings, int ordinal, Map<String, String> unusable) {
    return choose(
        host, settings, new ProcessFacts(ordinal, Optional.empty()).withUnusable(unusable));
  }

  public static LocalRails choose(HostDescription host, Settings settings, ProcessFacts process) {
    JobAddress way =
        process.ownAddress.flatMap(address -> JobAddress.find(host, address)).orElse(null);

    List<CandidatePort> ports = new CandidatePorts(host, settings, process, way).all();
    Protection protection = Protection.over(ports, host, settings, process, way);
    Map<CandidatePort, Verdict> verdicts = new HashMap<>();
    for (CandidatePort port : ports) {
      PortScreening.reject(port, settings, protection)
          .or(
              () ->
                  Optional.ofNullable(process.unusable.get(port.name()))
                      .map(why -> Verdict.faulty(port, why)))
          .ifPresent(verdict -> verdicts.put(port, verdict));
    }
    List<CandidatePort> usable = new ArrayList<>(ports);
    usable.removeAll(verdicts.keySet());
    PortMerging sharing = new PortMerging(host, settings, usable, way, protection);
    sharing.merged().forEach((port, why) -> verdicts.put(port, Verdict.idle(port, why)));
    usable.removeAll(verdicts.keySet());

    Locality locality = settings.get(Keys.LOCALITY);
    NumaPlacement placement = new NumaPlacement(host.numa(), usedAmong(usable, settings));
    Map<String, Reason> shunned = placement.shunned(locality, process.ordinal);
    Map<CandidatePort, Rail> rails = new LinkedHashMap<>();
    for (CandidatePort port : usable) {
      Reason reason = shunned.get(port.capacity());
      if (reason != null) {
        verdicts.put(port, Verdict.idle(port, reason));
      } else {
        boolean far = locality == Locality.PREFER && placement.isFar(port);
        rails.put(port, sharing.withAlternates(port, port.toRail(far ? FAR_LATENCY_MICROS : 0)));
      }
    }
    PathSelection paths = PathSelector.selectAlike(List.copyOf(rails.values()), settings);
    rails.forEach(
        (port, rail) ->
            verdicts.put(
                port,
                judge(
                    port,
                    rail,
                    paths,
                    protection
                        .confinement()
                        .filter(why -> !protection.isFree(rail) && port.hasOwnAddress()))));

    List<Verdict> inOrder = ports.stream().map(verdicts::get).collect(toUnmodifiableList());
    return new LocalRails(inOrder, host, settings, protection);
  }

  private static List<CandidatePort> usedAmong(List<CandidatePort> usable, Settings settings) {
    List<Rail> rails = usable.stream().map(port -> port.toRail(0)).collect(toList());
    List<RailPair> active = PathSelector.selectAlike(rails, settings).active();
    return usable.stream()
        .filter(port -> active.stream().anyMatch(pair -> pair.local().name().equals(port.name())))
        .collect(toList());
  }

  private static Verdict judge(
      CandidatePort port, Rail rail, PathSelection paths, Optional<String> confinement) {
    RailPair alike = new RailPair(rail, rail);
    if (!paths.active().contains(alike)) {
      Reason shared = new Reason("verbs drive this port, as " + rail.port());
      return Verdict.standby(port, rail, paths.standbyReasons().getOrDefault(alike, shared));
    }
    String reason =
        rail.bandwidthSource() == BandwidthSource.ASSUMED
            ? "in the top tier; its speed is unknown, so its weight is assumed"
            : "in the top tier";
    if (confinement.isPresent()) {
      reason = confinement.get();
    } else if (rail.isRouted()) {
      reason += "; it is the job's address, and the routing table chooses its NIC";
    }
    if (rail.maxRateMbps() > 0) {
      reason += "; maxRate holds it to " + rail.maxRateMbps() + " Mbit/s";
    }
    return Verdict.used(port, rail, new Reason(reason), paths.expectedShare(alike));
  }

  /** The {@code include} line that keeps a host's other verbs rails and leaves this one out. */
  static Optional<String> includeWithout(String railName, List<Rail> rails) {
    String others =
        rails.stream()
            .filter(rail -> rail.kind().isRdma() && !rail.name().equals(railName))
            .map(Rail::name)
            .collect(joining(","));
    return others.isEmpty() ? Optional.empty() : Optional.of("include=" + others);
  }

  /** One for every RDMA port, interface and included loopback address. */
  public List<Verdict> verdicts() {
    return verdicts;
  }

  /** It has a further say for each peer. */
  public Protection protection() {
    return protection;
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
