package io.multirail.live;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import io.multirail.config.Settings;
import io.multirail.fetch.RailLoad;
import io.multirail.rail.Rail;
import io.multirail.rail.RailKind;
import io.multirail.rail.RailPair;
import io.multirail.rail.RailState;
import io.multirail.select.LocalRails;
import io.multirail.select.PathSelection;
import io.multirail.select.PathSelector;
import io.multirail.select.Verdict;
import io.multirail.status.Phrases;
import io.multirail.status.RailStatus;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToLongFunction;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Says why each port is or is not used, and logs each change of that. One thread at a time notes;
 * any may read the status.
 */
final class RailStates {
  /** Sites filter their logs by this name. */
  private static final Logger LOG = LoggerFactory.getLogger(OpenRails.class);

  private final String processName;
  private final boolean servesAnybody;
  private final Set<String> everOpen = new HashSet<>();
  private final Set<String> exposed = new HashSet<>();
  private Map<String, String> logged = Map.of();
  private List<String> warned = List.of();
  private volatile List<RailStatus> standings = List.of();

  RailStates(String processName, boolean servesAnybody) {
    this.processName = processName;
    this.servesAnybody = servesAnybody;
  }

  void noteChosen(LocalRails choice, List<Rail> open, String cause) {
    List<String> warnings = choice.warnings();
    warnings.stream().filter(each -> !warned.contains(each)).forEach(each -> LOG.warn("{}", each));
    warned = warnings;
    List<RailStatus> all = new ArrayList<>();
    for (Verdict verdict : choice.verdicts()) {
      boolean lostLink =
          verdict.isDown() && open.stream().anyMatch(rail -> rail.name().equals(verdict.name()));
      all.add(
          new RailStatus(
              verdict.name(),
              verdict.port().kind().orElse(RailKind.TCP),
              lostLink ? RailState.FAILED : verdict.state(),
              verdict.reason().toString(),
              verdict.port().bandwidthMbps(),
              verdict.expectedShare(),
              0,
              0,
              0,
              0,
              verdict.losesCapacity(),
              verdict.reason().isHeldBack()));
    }
    note(all, open, cause);
  }

  void noteGiven(
      List<Rail> given, List<Rail> open, Map<String, String> unusable, Settings settings) {
    PathSelection alike = PathSelector.select(open, open, settings, Set.of());
    List<RailStatus> all = new ArrayList<>();
    for (Rail rail : given) {
      double share =
          alike.active().stream()
              .filter(new RailPair(rail, rail)::joinsSameRails)
              .mapToDouble(alike::expectedShare)
              .sum();
      RailState state = share > 0 ? RailState.USED : RailState.STANDBY;
      String reason = unusable.getOrDefault(rail.name(), "named by the caller");
      if (!open.contains(rail)) {
        state = RailState.IDLE;
        LOG.warn("{} cannot be used: {}", rail.name(), reason);
      }
      all.add(standing(rail.name(), rail.kind(), state, reason, rail.bandwidthMbps(), share));
    }
    note(all, open, "");
  }

  List<RailStatus> status(Map<Rail, RailLoad> loads, ToLongFunction<String> servedBytes) {
    Map<String, RailLoad> loadByName = new HashMap<>();
    loads.forEach((rail, load) -> loadByName.put(rail.name(), load));
    List<RailStatus> status = new ArrayList<>();
    for (RailStatus rail : standings) {
      RailLoad load = loadByName.get(rail.name());
      status.add(load == null ? rail : current(rail, load, servedBytes.applyAsLong(rail.name())));
    }
    return status;
  }

  private void note(List<RailStatus> present, List<Rail> open, String cause) {
    Map<String, RailStatus> all = new LinkedHashMap<>();
    present.forEach(rail -> all.put(rail.name(), rail));
    // Its bytes stay in the totals.
    for (RailStatus old : standings) {
      if (everOpen.contains(old.name())) {
        all.putIfAbsent(
            old.name(),
            standing(old.name(), old.kind(), RailState.IDLE, "it is gone", old.bandwidthMbps(), 0));
      }
    }
    open.forEach(rail -> everOpen.add(rail.name()));
    standings = List.copyOf(all.values());
    logChanges(open, cause);
    if (servesAnybody) {
      warnOfExposure(open);
    }
  }

  private void logChanges(List<Rail> open, String cause) {
    Map<String, String> lines = new HashMap<>();
    for (RailStatus rail : standings) {
      String line = rail.name() + " (" + rail.kind() + ") " + rail.state() + ": " + rail.reason();
      String addresses =
          open.stream()
              .filter(each -> each.name().equals(rail.name()))
              .flatMap(each -> each.atEachAddress().stream())
              .map(each -> each.subnet().toString())
              .collect(joining(", "));
      line += addresses.isEmpty() ? "" : "; at " + addresses;
      lines.put(rail.name(), line);
      // On a container host, interfaces that are no rails come and go all day.
      boolean matters = cause.isEmpty() || everOpen.contains(rail.name());
      if (matters && !line.equals(logged.get(rail.name()))) {
        LOG.info("{}: {}{}", processName, line, cause.isEmpty() ? "" : " (" + cause + ")");
      }
    }
    logged = lines;
  }

  private void warnOfExposure(List<Rail> open) {
    List<String> networks =
        open.stream()
            .flatMap(rail -> rail.atEachAddress().stream())
            .filter(rail -> !rail.address().isLoopbackAddress() && rail.standsFor().isEmpty())
            .map(rail -> rail.name() + " (" + rail.subnet() + ")")
            .filter(exposed::add)
            .collect(toList());
    if (!networks.isEmpty()) {
      LOG.warn(
          "Authentication is off, so any host that reaches {} can read what {} serves. Switch"
              + " authentication on, or name networks in exclude.",
          String.join(", ", networks),
          processName);
    }
  }

  private static RailStatus current(RailStatus chosen, RailLoad load, long servedBytes) {
    RailState state = chosen.state();
    String reason = chosen.reason();
    boolean heldBack = chosen.isHeldBack();
    if (state == RailState.USED || state == RailState.STANDBY) {
      if (load.carriesForAnyPeer() && state == RailState.STANDBY) {
        state = RailState.USED;
        reason = "it stands in where no better rail works";
      }
      if (load.failure().isPresent()) {
        state = load.reachesAnyPeer() ? state : RailState.FAILED;
        reason = Phrases.FAILED + load.failure().get();
      } else if (load.heldBack().isPresent()) {
        heldBack = true;
        reason = load.heldBack().get();
      } else if (!load.reachesAnyPeer() && load.wrongGuess().isPresent()) {
        reason = "no path " + load.wrongGuess().get();
      }
    }
    return new RailStatus(
        chosen.name(),
        chosen.kind(),
        state,
        reason,
        chosen.bandwidthMbps(),
        chosen.expectedShare(),
        load.fetchedBytes(),
        servedBytes,
        load.failovers(),
        load.measuredMbps(),
        chosen.isFaulty(),
        heldBack);
  }

  private static RailStatus standing(
      String name, RailKind kind, RailState state, String reason, int mbps, double share) {
    return new RailStatus(name, kind, state, reason, mbps, share, 0, 0, 0);
  }
}
