package io.multirail.fetch;

import io.multirail.fetch.shared.LocalRail;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What fetching has shown of one local rail, over all peers. */
public final class RailLoad {
  private final long fetchedBytes;
  private final long failovers;
  private final double measuredMbps;
  private final boolean failsEverywhere;
  private int workingPaths;
  private int activePaths;
  private @Nullable String failure;
  private @Nullable String wrongGuess;
  private @Nullable String heldBack;

  RailLoad(LocalRail rail) {
    fetchedBytes = rail.fetchedBytes();
    failovers = rail.failovers();
    measuredMbps = rail.measuredMbps();
    failsEverywhere = rail.failsEverywhere();
  }

  void addWorkingPath(boolean active) {
    workingPaths++;
    activePaths += active ? 1 : 0;
  }

  void addFailedPath(String why) {
    failure = why;
  }

  void addHeldBack(String why) {
    heldBack = why;
  }

  /** Why it carries nothing from one peer, to which the job's own traffic is better protected. */
  public Optional<String> heldBack() {
    return Optional.ofNullable(heldBack);
  }

  void addWrongGuess(String why) {
    wrongGuess = why;
  }

  /** One peer to which no route leads from this rail's subnet. That is no failure. */
  public Optional<String> wrongGuess() {
    return Optional.ofNullable(wrongGuess);
  }

  public long fetchedBytes() {
    return fetchedBytes;
  }

  public long failovers() {
    return failovers;
  }

  /** Its payload rate while it had work, or 0 if it has had too little. */
  public double measuredMbps() {
    return measuredMbps;
  }

  public boolean reachesAnyPeer() {
    return workingPaths > 0 && !failsEverywhere;
  }

  public boolean carriesForAnyPeer() {
    return activePaths > 0;
  }

  /** One peer that it does not reach, and why. */
  public Optional<String> failure() {
    return Optional.ofNullable(failure);
  }
}
