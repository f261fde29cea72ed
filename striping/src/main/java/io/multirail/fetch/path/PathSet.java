package io.multirail.fetch.path;

import io.multirail.fetch.connection.FetchConnection;
import io.multirail.fetch.shared.LocalEnd;
import io.multirail.fetch.shared.PeerContext;
import io.multirail.rail.Egress;
import io.multirail.rail.Rail;
import io.multirail.rail.RailPair;
import io.multirail.rail.RailState;
import io.multirail.select.PathSelection;
import io.multirail.select.PathSelector;
import io.multirail.select.Reason;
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
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The paths to one peer: which are chosen, and which may carry data now. Under the peer's lock. */
final class PathSet implements Path.Owner {
  private final PeerContext scope;
  private final Consumer<Path> onPassed;
  private final Map<RailPair, Path> byPair = new LinkedHashMap<>();
  private final List<Path> known = new ArrayList<>();
  private final List<Path> usable = new ArrayList<>();
  private final FailureLog blame;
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
  private Map<Rail, String> leftOut = Map.of();
  private Map<Rail, Reason> heldBack = Map.of();

  PathSet(PeerContext scope, Consumer<Path> onPassed, BooleanSupplier isOnlyChecked) {
    this.scope = scope;
    this.onPassed = onPassed;
    blame = new FailureLog(scope, this::active, this::hasAnsweringPath, isOnlyChecked);
    local = scope.commons.localEnd();
    remote = scope.address;
    passage = new RouteWatch(scope);
    passage.refresh(local.protection);
    rewire();
  }

  /**
   * Catches up with the routes and with the rails of both ends. Returns whether there are new
   * paths.
   */
  @SuppressWarnings("ReferenceEquality") // Each change is a new object.
  boolean followRails() {
    boolean stale = rewiring || local != scope.commons.localEnd() || remote != scope.address;
    int paths = known.size();
    if (stale || passage.isDue()) {
      rewiring = true;
      local = scope.commons.localEnd();
      remote = scope.address;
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
      known.removeIf(path -> path.isWithdrawn() && !path.hasLinks());
      hasWithdrawn = any(known, Path::isWithdrawn);
    }
    return changed;
  }

  /** Whether the rails have changed since the two ends first had a path. */
  boolean hasChanged() {
    return hasChanged;
  }

  Map<Rail, Reason> heldBack() {
    return heldBack;
  }

  @Override
  public Egress egressOf(Path path) {
    return passage.passage().egress(path.pair, path.remotePort, scope.commons.routes);
  }

  /** The peer's kernel refuses what had worked, and only wirings that never did are left. */
  boolean seemsGone() {
    return any(failed, Path::foundNobody)
        && !any(active, Path::isExpected)
        && !any(known, Path::isUp);
  }

  FailureLog blame() {
    return blame;
  }

  @Override
  public void onPassed(Path path, boolean readmitted) {
    if (readmitted) {
      reselect();
    }
    blame.onPassed(path, readmitted);
    onPassed.accept(path);
    sendReleases();
  }

  @Override
  public void onFailed(Path path, boolean wasUp) {
    reselect();
    blame.onFailed(path, wasUp || any(known, Path::isUp));
  }

  @Override
  public void onLinkClosed() {
    sendReleases();
  }

  @Override
  public void onServerFull() {
    scope.serverRoom.onFull(countLinks(FetchConnection::isReady), scope.nowNanos());
  }

  /**
   * The paths to schedule over, valid until the next call. Paths that lag are passed over while any
   * other keeps up.
   *
   * @param orStandbys a lower tier may step in if the top one has no connection
   */
  List<Path> usable(boolean orStandbys) {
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
    for (int i = 0; i < known.size() && !scope.unsentReleases.isEmpty(); i++) {
      if (known.get(i).isUp() && (best == null || best.lags())) {
        best = known.get(i).freestLink(FetchConnection::isReady);
      }
    }
    if (best != null) {
      scope.unsentReleases.forEach(best::releaseLease);
      scope.unsentReleases.clear();
    }
  }

  void disconnect() {
    known.forEach(Path::disconnect);
  }

  boolean hasAnsweringPath() {
    return any(known, path -> path.isUp() && path.keepsUp());
  }

  int countLinks(Predicate<FetchConnection> test) {
    int count = 0;
    for (int i = 0; i < known.size(); i++) {
      List<FetchConnection> links = known.get(i).links();
      for (int j = 0; j < links.size(); j++) {
        count += test.test(links.get(j)) ? 1 : 0;
      }
    }
    return count;
  }

  /** Whether a path that has not failed has gone quiet. */
  boolean hasSuspect() {
    return any(
        known,
        path -> !path.hasFailed() && path.freestLink(link -> link.silence().isSuspect()) != null);
  }

  /** Every path between the present rails that was ever chosen, and those that are draining. */
  List<Path> all() {
    return known;
  }

  List<Path> active() {
    return active;
  }

  List<Path> standby() {
    return standby;
  }

  List<Path> failed() {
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
  List<PathStatus> status() {
    List<PathStatus> all = new ArrayList<>();
    active.forEach(path -> all.add(new PathStatus(path.pair, RailState.USED, "")));
    standby.forEach(path -> all.add(new PathStatus(path.pair, RailState.STANDBY, "")));
    failed.stream()
        .sorted(Comparator.comparing(path -> !path.shouldWork()))
        .forEach(path -> all.add(statusOfFailed(path)));
    List<PathStatus> status = new ArrayList<>();
    for (PathStatus each : all) {
      if (status.stream().noneMatch(other -> other.pair().joinsSameRails(each.pair()))) {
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

  /** Why no path carries data. */
  String explain() {
    if (local.rails.isEmpty() || remote.rails().isEmpty()) {
      return (local.rails.isEmpty() ? "this process" : scope.address)
          + " has no rail; its log says why";
    }
    if (byPair.isEmpty()) {
      return leftOut.entrySet().stream()
          .map(rail -> rail.getKey().name() + ": " + rail.getValue())
          .collect(Collectors.joining("; "));
    }
    return Stream.concat(failed.stream(), chosen().stream())
        .map(path -> path + ": " + path.whyDown())
        .collect(Collectors.joining("; "));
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
      if (!has(local.rails, path.pair.local())
          || !has(remote.rails(), path.pair.remote())
          || !passage.passage().allows(path.pair)) {
        withdraw(path);
      }
    }
    PathSelection ideal =
        PathSelector.select(
            local.rails, remote.rails(), local.settings, Set.of(), passage.passage());
    firstChoices = new HashSet<>(ideal.active());
    firstChoices.addAll(ideal.standby());
    if (failed.isEmpty()) {
      adopt(ideal);
    } else {
      reselect();
    }
  }

  private void withdraw(Path path) {
    byPair.remove(path.pair);
    hasWithdrawn = true;
    hasChanged = true;
    path.withdraw();
  }

  private static boolean has(List<Rail> rails, Rail end) {
    return rails.stream().anyMatch(rail -> rail.atEachAddress().contains(end));
  }

  /** Chooses among the paths that have not failed. */
  private void reselect() {
    // In the order of failing, so that a further failure displaces no path that works.
    failed =
        Stream.concat(failed.stream(), known.stream())
            .filter(Path::hasFailed)
            .distinct()
            .collect(Collectors.toList());
    Set<RailPair> failedPairs = new LinkedHashSet<>();
    failed.forEach(path -> failedPairs.add(path.pair));
    adopt(
        PathSelector.select(
            local.rails, remote.rails(), local.settings, failedPairs, passage.passage()));
  }

  private void adopt(PathSelection selection) {
    active = pathsOf(selection.active());
    standby = pathsOf(selection.standby());
    leftOut = selection.leftOut();
    selection
        .heldBack()
        .forEach(
            (rail, why) -> {
              if (!heldBack.containsKey(rail)) {
                PathLog.heldBack(scope.commons.localRail(rail), scope.address, why);
              }
            });
    heldBack = selection.heldBack();
    if (known.stream().filter(Path::hasFailed).count() > failed.size()) {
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
        Path path = new Path(scope, this, pair, firstChoices.contains(pair));
        byPair.put(pair, path);
        known.add(path);
      }
    }
    return pairs.stream().map(byPair::get).collect(Collectors.toList());
  }
}
