package io.multirail.spark.report;

import io.multirail.block.FetchException;

/** Why blocks went to Spark's own transfer. */
public enum FallbackReason {
  RAILS_NOT_OPEN("The fetching executor has no rails open"),
  PEER_NOT_ADVERTISED("The peer advertises no rails"),
  NO_WORKING_PATH("No path to the peer works"),
  BLOCK_UNAVAILABLE("The peer could not give the block"),
  LOCAL_FAULT("The fetching executor could not take the block");

  private final String words;

  FallbackReason(String words) {
    this.words = words;
  }

  public static FallbackReason of(FetchException.Reason reason) {
    switch (reason) {
      case NO_RAIL:
        return NO_WORKING_PATH;
      case BLOCK_UNAVAILABLE:
        return BLOCK_UNAVAILABLE;
      default:
        return LOCAL_FAULT;
    }
  }

  @Override
  public String toString() {
    return words;
  }
}
