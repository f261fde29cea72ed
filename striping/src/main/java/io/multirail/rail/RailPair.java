package io.multirail.rail;

/** A path: a local rail paired with a peer's. Immutable. */
public final class RailPair {
  public final Rail local;
  public final Rail remote;

  public RailPair(Rail local, Rail remote) {
    this.local = local;
    this.remote = remote;
  }

  /** The slower end's. */
  public int bandwidthMbps() {
    return Math.min(local.bandwidthMbps, remote.bandwidthMbps);
  }

  public int latencyMicros() {
    return Math.max(local.latencyMicros, remote.latencyMicros);
  }

  /** The lower end's, so that either host can hold a rail back. */
  public int exclusivity() {
    return Math.min(local.exclusivity, remote.exclusivity);
  }

  /** Connections for this path. A bond at either end needs several. */
  public int links() {
    return Math.max(local.links, remote.links);
  }

  public boolean sameSubnet() {
    return local.subnet.contains(remote.address()) && remote.subnet.contains(local.address());
  }

  /** Whether both join the same two rails, at whichever of their addresses. */
  public boolean joinsSameRails(RailPair other) {
    return local.name.equals(other.local.name) && remote.name.equals(other.remote.name);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof RailPair
        && local.equals(((RailPair) other).local)
        && remote.equals(((RailPair) other).remote);
  }

  @Override
  public int hashCode() {
    return local.hashCode() * 31 + remote.hashCode();
  }

  @Override
  public String toString() {
    return local + " -> " + remote;
  }
}
