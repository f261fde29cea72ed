package io.multirail.spark.report;

/** Why blocks went to Spark's own transfer. */
public enum FallbackReason {
  RAILS_NOT_OPEN("The fetching executor has no rails open"),
  PEER_NOT_ADVERTISED("The peer advertises no rails"),
  NO_WORKING_PATH("No path to the peer works"),
  BLOCK_UNAVAILABLE("The peer could not give the block"),
  LOCAL_FAULT("The fetching executor could not take the block"),
  NOT_STORED("The peer did not store the block");

  private final String words;

  FallbackReason(String words) {
    this.words = words;
  }

  @Override
  public String toString() {
    return words;
  }
}
