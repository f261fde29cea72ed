package io.multirail.fetch.path;

import io.multirail.fetch.connection.FetchConnection;
import io.multirail.fetch.shared.LocalEnd;
import io.multirail.fetch.shared.PeerContext;
import io.multirail.rail.Cause;
import io.multirail.rail.Cause.Code;
import io.multirail.rail.Egress;
import io.multirail.rail.Rail;
import io.multirail.rail.RailPair;
import io.multirail.rail.RailState;
import io.multirail.select.PathSelection;
import io.multirail.select.PathSelector;
import io.multirail.status.PathStatus;
import io.multirail.wire.Advertisement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The paths to one peer: which are chosen, and which may carry data now. Under the peer's lock. */
public final class PathSet {
  private final PeerContext peer;

  /** Those that have been up since the present probe began. */
  final Set<Path> probed = new HashSet<>();

  private final PeerAvailability availability;
  private final Map<RailPair, Path> byPair = new LinkedHashMap<>();
  private final List<Path> known = new ArrayList<>();
  private final List<Path> usable = new ArrayList<>();
  final FailureLog failures;
  private final RouteWatch passage;
  private LocalEnd local;
  private Advertisement remote;

  /** Those that would be chosen if none had failed. */
  private Set<RailPair> firstChoices = Set.of();

  /** Stays set if that throws, so that it is done again. */
  private boolean rewiring;

  private boolean hasWithdrawn;
  private boolean hasChanged;
  private List<Path> active = List.of();
  private List<Path> standby = List.of();
  private List<Path> failed = List.of();

  /** The local rails that are in no path, and why. */
  Map<Rail, Cause> leftOut = Map.of();

  PathSet(PeerContext peer, PeerAvailability availability) {
    this.peer = peer;
    this.availability = availability;
    failures = new FailureLog(peer, this);
    local = peer.shared.localEnd;
    remote = peer.address;
    passage = new RouteWatch(peer);
    passage.refresh(local.protection);
    rewire();
  }

  /** Catches up with the routes and both ends' rails. Returns whether there are new paths. */
  @SuppressWarnings("ReferenceEquality") // Each change is a new object.
  public boolean followRails() {
    boolean stale = rewiring || local != peer.shared.localEnd || remote != peer.address;
    int paths = known.size();
    if (stale || passage.isDue()) {
      rewiring = true;
      local = peer.shared.localEnd;
      remote = peer.address;
      if (passage.refresh(local.protection)) {
        // Not even what is under way may finish: its sockets were made for the old routes.
        List.copyOf(byPair.values()).forEach(this::withdraw);
        disconnect();
        stale = true;
      }
      if (stale) {
        rewire();
      }
      rewiring = false;
    }
    boolean changed = known.size() > paths;
    if (hasWithdrawn) {
      known.removeIf(path -> path.health.withdrawn && !path.hasLinks());
      hasWithdrawn = any(known, each -> each.health.withdrawn);
    }
    return changed;
  }

  /** Whether the rails have changed since the two ends first had a path. */
  boolean hasChanged() {
    return hasChanged;
  }

  Egress egressOf(Path path) {
    return passage.passage().egress(path.pair, path.remotePort, peer.shared.routes);
  }

  /** The peer's kernel refuses what had worked, and only wirings that never did are left. */
  boolean seemsGone() {
    return any(failed, each -> each.health.foundNobody())
        && !any(active, Path::isExpected)
        && !any(known, Path::isUp);
  }

  void onPassed(Path path, boolean readmitted) {
    if (readmitted) {
      reselect();
    }
    failures.onPassed(path, readmitted);
    probed.add(path);
    availability.onPathPassed(active.contains(path));
  }

  void onFailed(Path path, boolean wasUp) {
    reselect();
    failures.onFailed(path, wasUp || any(known, Path::isUp));
  }

  /**
   * The paths to schedule over, valid until the next call. Paths that lag are passed over while any
   * other keeps up.
   *
   * @param orStandbys a lower tier may step in if the top one has no connection
   */
  public List<Path> usable(boolean orStandbys) {
    usable.clear();
    addUp(active);
    if (usable.isEmpty() && (orStandbys || isTopTierGuesswork())) {
      addUp(standby);
      int tier = usable.stream().mapToInt(path -> path.pair.exclusivity()).max().orElse(0);
      usable.removeIf(path -> path.pair.exclusivity() < tier);
    }
    if (usable.size() > 1 && any(usable, Path::keepsUp)) {
      usable.removeIf(path -> !path.keepsUp());
    }
    return usable;
  }

  /** With no path to say so on, they wait for one, and the leases may expire meanwhile. */
  void sendReleases() {
    FetchConnection best = null;
    for (int i = 0; i < known.size() && !peer.unsentReleases.isEmpty(); i++) {
      if (known.get(i).isUp() && (best == null || best.lags())) {
        best = known.get(i).freestLink(FetchConnection::isReady);
      }
    }
    if (best != null) {
      peer.unsentReleases.forEach(best::releaseLease);
      peer.unsentReleases.clear();
    }
  }

  public void disconnect() {
    known.forEach(Path::disconnect);
  }

  public boolean hasAnsweringPath() {
    return any(known, path -> path.isUp() && path.keepsUp());
  }

  int countLinks(Predicate<FetchConnection> test) {
    int count = 0;
    for (int i = 0; i < known.size(); i++) {
      List<FetchConnection> links = known.get(i).links;
      for (int j = 0; j < links.size(); j++) {
        count += test.test(links.get(j)) ? 1 : 0;
      }
    }
    return count;
  }

  /** Whether a path that has not failed has gone quiet. */
  boolean hasSuspect() {
    return any(
        known, path -> !path.health.hasFailed() && path.hasLink(link -> link.silence.isSuspect()));
  }

  /** Every path between the present rails that was ever chosen, and those that are draining. */
  List<Path> all() {
    return known;
  }

  public List<Path> active() {
    return active;
  }

  List<Path> standby() {
    return standby;
  }

  public List<Path> failed() {
    return failed;
  }

  List<Path> chosen() {
    List<Path> chosen = new ArrayList<>(active);
    chosen.addAll(standby);
    return chosen;
  }

  /** The top tier has only link-local paths, or other wirings than its first choices, on trial. */
  boolean isTopTierGuesswork() {
    return (!failed.isEmpty() || any(active, Path::isLinkLocal)) && !any(active, Path::isExpected);
  }

  /** One for each two rails, at the addresses that work best. */
  public List<PathStatus> status() {
    List<PathStatus> all = new ArrayList<>();
    active.forEach(path -> all.add(PathStatus.working(path.pair, true)));
    standby.forEach(path -> all.add(PathStatus.working(path.pair, false)));
    failed.stream()
        .sorted(Comparator.comparing(path -> !path.shouldWork()))
        .forEach(path -> all.add(statusOfFailed(path)));
    List<PathStatus> status = new ArrayList<>();
    for (PathStatus each : all) {
      if (status.stream().noneMatch(other -> other.pair.joinsSameRails(each.pair))) {
        status.add(each);
      }
    }
    return status;
  }

  private PathStatus statusOfFailed(Path path) {
    return path.shouldWork() || !PathSelector.isGuess(path.pair, local.settings)
        ? new PathStatus(path.pair, RailState.FAILED, path.whyDown())
        : new PathStatus(path.pair, RailState.IDLE, PathSelection.NO_RAIL_ON_SUBNET);
  }

  /** Why no path carries data: the best path's cause, since the others' are mostly the same. */
  Cause explain() {
    if (local.rails.isEmpty() || remote.rails().isEmpty()) {
      return new Cause(
          Code.NO_RAILS,
          (local.rails.isEmpty() ? "this process" : peer.address) + " has no rail",
          "its log says why");
    }
    // Once the peer is known to have gone, a wiring that is still being tried tells nothing.
    boolean gone = seemsGone();
    Path best =
        Stream.concat(failed.stream(), chosen().stream())
            .min(
                Comparator.comparing(
                        (Path path) ->
                            gone
                                ? !path.health.foundNobody()
                                : path.whyDown().code != Code.PEER_SLOW)
                    .thenComparing(path -> !path.shouldWork()))
            .orElse(null);
    if (best == null) {
      return new Cause(
          Code.NO_PATH,
          leftOut.entrySet().stream()
              .map(rail -> rail.getKey() + ": " + rail.getValue())
              .collect(Collectors.joining("; ")));
    }
    return best.whyDown().after(best + ": ");
  }

  static boolean any(List<Path> paths, Predicate<Path> test) {
    for (int i = 0; i < paths.size(); i++) {
      if (test.test(paths.get(i))) {
        return true;
      }
    }
    return false;
  }

  /** Withdraws the paths whose rails have gone or changed. The others stay as they are. */
  private void rewire() {
    for (Path path : List.copyOf(byPair.values())) {
      if (!has(local.rails, path.pair.local)
          || !has(remote.rails(), path.pair.remote)
          || !passage.passage().allows(path.pair)) {
        withdraw(path);
      }
    }
    PathSelection ideal =
        PathSelector.select(
            local.rails, remote.rails(), local.settings, Set.of(), passage.passage());
    firstChoices = new HashSet<>(ideal.active);
    firstChoices.addAll(ideal.standby());
    if (failed.isEmpty()) {
      adopt(ideal);
    } else {
      reselect();
    }
  }

  private void withdraw(Path path) {
    hasWithdrawn = true;
    hasChanged = true;
    path.health.withdrawn = true;
    byPair.remove(path.pair);
    probed.remove(path);
    List.copyOf(path.links).forEach(FetchConnection::retire);
  }

  private static boolean has(List<Rail> rails, Rail end) {
    return rails.stream().anyMatch(rail -> rail.atEachAddress().contains(end));
  }

  /** Chooses among the paths that have not failed. */
  private void reselect() {
    // In the order of failing, so that a further failure displaces no path that works.
    failed =
        Stream.concat(failed.stream(), known.stream())
            .filter(each -> each.health.hasFailed())
            .distinct()
            .collect(Collectors.toList());
    Set<RailPair> failedPairs = new LinkedHashSet<>();
    failed.forEach(path -> failedPairs.add(path.pair));
    adopt(
        PathSelector.select(
            local.rails, remote.rails(), local.settings, failedPairs, passage.passage()));
  }

  private void adopt(PathSelection selection) {
    active = pathsOf(selection.active);
    standby = pathsOf(selection.standby());
    for (Map.Entry<Rail, Cause> rail : selection.leftOut.entrySet()) {
      if (rail.getValue().code == Code.HELD_BACK && !leftOut.containsKey(rail.getKey())) {
        PathLog.heldBack(local.loadOf(rail.getKey()), peer.address, rail.getValue());
      }
    }
    leftOut = selection.leftOut;
    if (known.stream().filter(each -> each.health.hasFailed()).count() > failed.size()) {
      reselect(); // A new path is known to fail, from another process on the same host.
    }
  }

  private void addUp(List<Path> paths) {
    for (int i = 0; i < paths.size(); i++) {
      if (paths.get(i).isUp()) {
        usable.add(paths.get(i));
      }
    }
  }

  private List<Path> pathsOf(List<RailPair> pairs) {
    for (RailPair pair : pairs) {
      if (!byPair.containsKey(pair)) {
        Path path =
            new Path(peer, this, pair, local.loadOf(pair.local), firstChoices.contains(pair));
        byPair.put(pair, path);
        known.add(path);
      }
    }
    return pairs.stream().map(byPair::get).collect(Collectors.toList());
  }
}
