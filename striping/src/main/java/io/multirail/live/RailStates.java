package io.multirail.live;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import io.multirail.config.Settings;
import io.multirail.rail.Cause;
import io.multirail.rail.Cause.Code;
import io.multirail.rail.Rail;
import io.multirail.rail.RailKind;
import io.multirail.rail.RailPair;
import io.multirail.rail.RailState;
import io.multirail.select.LocalRails;
import io.multirail.select.PathSelection;
import io.multirail.select.PathSelector;
import io.multirail.select.Verdict;
import io.multirail.status.RailSnapshot;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Says why each port is or is not used, and logs each change of that. One thread at a time notes;
 * any may take snapshots.
 */
final class RailStates {
  private static final Logger LOG = LoggerFactory.getLogger(OpenRails.class);

  private final String processName;
  private final boolean servesAnybody;
  private final Set<String> everOpen = new HashSet<>();
  private List<String> exposed = List.of();
  private Map<String, String> logged = Map.of();
  private List<String> warned = List.of();

  /** The present ports, and then those that have gone, the latest first. None is changed. */
  private volatile List<RailSnapshot> chosen = List.of();

  RailStates(String processName, boolean servesAnybody) {
    this.processName = processName;
    this.servesAnybody = servesAnybody;
  }

  void noteChosen(LocalRails choice, List<Rail> open, String cause) {
    List<String> warnings = choice.warnings();
    warnings.stream().filter(each -> !warned.contains(each)).forEach(each -> LOG.warn("{}", each));
    warned = warnings;
    List<RailSnapshot> all = new ArrayList<>();
    for (Verdict verdict : choice.verdicts) {
      boolean lostLink =
          verdict.isDown() && open.stream().anyMatch(rail -> rail.name.equals(verdict.name()));
      String kind = verdict.port.kind().orElse(RailKind.TCP).toString();
      RailState state = lostLink ? RailState.FAILED : verdict.state;
      RailSnapshot rail = new RailSnapshot(verdict.name(), kind, state, verdict.reason);
      rail.statedMbps = verdict.port.bandwidthMbps();
      rail.maxRateMbps = verdict.rail().map(each -> each.maxRateMbps).orElse(0);
      rail.expectedShare = verdict.expectedShare;
      rail.faulty = verdict.losesCapacity();
      rail.carriesJobAlone(choice.jobCables.filter(job -> job.dependOn(verdict.port)).isPresent());
      all.add(rail);
    }
    note(all, open, cause);
  }

  void noteGiven(
      List<Rail> given, List<Rail> open, Map<String, Cause> unusable, Settings settings) {
    PathSelection alike = PathSelector.select(open, open, settings, Set.of());
    List<RailSnapshot> all = new ArrayList<>();
    for (Rail rail : given) {
      Cause why = unusable.getOrDefault(rail.name, new Cause(Code.CHOSEN, "named by the caller"));
      RailSnapshot snapshot =
          new RailSnapshot(rail.name, rail.kind.toString(), RailState.IDLE, why);
      snapshot.statedMbps = rail.bandwidthMbps;
      snapshot.expectedShare =
          alike.active.stream()
              .filter(new RailPair(rail, rail)::joinsSameRails)
              .mapToDouble(alike::expectedShare)
              .sum();
      if (open.contains(rail)) {
        snapshot.state = snapshot.expectedShare > 0 ? RailState.USED : RailState.STANDBY;
      } else {
        LOG.warn("{} cannot be used: {}", rail.name, why);
      }
      all.add(snapshot);
    }
    note(all, open, "");
  }

  /** By name, and still without what has been counted. */
  Map<String, RailSnapshot> snapshots() {
    Map<String, RailSnapshot> byName = new LinkedHashMap<>();
    for (RailSnapshot rail : chosen) {
      RailSnapshot copy = new RailSnapshot(rail.name, rail.kind, rail.state, rail.reason);
      copy.statedMbps = rail.statedMbps;
      copy.maxRateMbps = rail.maxRateMbps;
      copy.expectedShare = rail.expectedShare;
      copy.faulty = rail.faulty;
      copy.carriesJobAlone(rail.carriesJobAlone());
      copy.inTrouble = rail.faulty || rail.state == RailState.FAILED;
      byName.put(rail.name, copy);
    }
    return byName;
  }

  void forget(String name) {
    everOpen.remove(name);
    chosen = chosen.stream().filter(rail -> !rail.name.equals(name)).collect(toList());
  }

  private void note(List<RailSnapshot> all, List<Rail> open, String cause) {
    Set<String> present = all.stream().map(rail -> rail.name).collect(toSet());
    for (RailSnapshot old : chosen) {
      if (everOpen.contains(old.name) && !present.contains(old.name)) {
        Cause gone = new Cause(Code.GONE, "it is gone");
        all.add(new RailSnapshot(old.name, old.kind, RailState.IDLE, gone));
      }
    }
    open.forEach(rail -> everOpen.add(rail.name));
    chosen = all;
    logChanges(open, cause);
    if (servesAnybody) {
      warnOfExposure(open);
    }
  }

  private void logChanges(List<Rail> open, String cause) {
    Map<String, String> lines = new HashMap<>();
    for (RailSnapshot rail : chosen) {
      String line = rail.name + " (" + rail.kind + ") " + rail.state + ": " + rail.reason;
      String addresses =
          open.stream()
              .filter(each -> each.name.equals(rail.name))
              .flatMap(each -> each.atEachAddress().stream())
              .map(each -> each.subnet.toString())
              .collect(joining(", "));
      line += addresses.isEmpty() ? "" : "; at " + addresses;
      lines.put(rail.name, line);
      // On a container host, interfaces that are no rails come and go all day.
      if ((cause.isEmpty() || everOpen.contains(rail.name))
          && !line.equals(logged.get(rail.name))) {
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
            .map(rail -> rail.name + " (" + rail.subnet + ")")
            .collect(toList());
    String added = networks.stream().filter(each -> !exposed.contains(each)).collect(joining(", "));
    exposed = networks;
    if (!added.isEmpty()) {
      LOG.warn(
          "Authentication is off, so any host that reaches {} can read what {} serves. Switch"
              + " authentication on, or name networks in exclude.",
          added,
          processName);
    }
  }
}
