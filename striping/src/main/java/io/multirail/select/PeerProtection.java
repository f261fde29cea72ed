package io.multirail.select;

import static java.util.stream.Collectors.toList;

import io.multirail.host.RouteLookup;
import io.multirail.rail.Cause;
import io.multirail.rail.Egress;
import io.multirail.rail.Rail;
import io.multirail.rail.RailPair;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What {@link Protection} allows between this process and one peer. Immutable. */
public final class PeerProtection {
  /** Allows every path. */
  public static final PeerProtection OPEN =
      new PeerProtection(Protection.NONE, null, null, "", true);

  private final Protection rule;

  /** The job's address there, and the one that its sockets here come from. */
  private final @Nullable InetAddress peer;

  private final @Nullable InetAddress source;

  /** How the job's own traffic is protected; empty if it is not. */
  private final String guard;

  private final boolean guardCoversRails;

  PeerProtection(
      Protection rule,
      @Nullable InetAddress peer,
      @Nullable InetAddress source,
      String guard,
      boolean guardCoversRails) {
    this.rule = rule;
    this.peer = peer;
    this.source = source;
    this.guard = guard;
    this.guardCoversRails = guardCoversRails;
  }

  public boolean allows(RailPair pair) {
    return objectionTo(pair).isEmpty();
  }

  /** Why the rail has no path to any of the peer's, if it is this rule that leaves it none. */
  public Optional<Cause> whyHeldBack(Rail local, List<Rail> remote) {
    if (guard.isEmpty() && remote.stream().allMatch(far -> Protection.isPrivate(far.address()))) {
      return Optional.empty();
    }
    List<RailPair> ways =
        remote.stream().flatMap(far -> RailPairing.ways(local, far).stream()).collect(toList());
    return ways.isEmpty() || ways.stream().anyMatch(this::allows)
        ? Optional.empty()
        : Optional.of(rule.heldBack(objectionTo(ways.get(0)), local.name));
  }

  public boolean isGuarded() {
    return !guard.isEmpty();
  }

  /** Whether connections that were made under the other may stay. */
  public boolean leadsLike(PeerProtection other) {
    return isGuarded() == other.isGuarded()
        && guardCoversRails == other.guardCoversRails
        && (!isGuarded() || Objects.equals(source, other.source));
  }

  /** How to dial a path that is allowed. */
  public Egress egress(RailPair pair, int port, RouteLookup routes) {
    boolean jobsOwn = isJobsOwn(pair);
    return jobsOwn && isGuarded()
        ? Egress.ORDINARY
        : new NicBinding(rule, routes)
            .ofDialler(pair.local, new InetSocketAddress(pair.remote.address(), port), jobsOwn);
  }

  /** Whether the kernel has ever said how the job's traffic goes. */
  boolean isKnown() {
    return source != null;
  }

  PeerProtection under(Protection next, InetAddress address) {
    return new PeerProtection(next, address, source, isKnown() ? guard : "", guardCoversRails);
  }

  private String objectionTo(RailPair pair) {
    if (peer == null || rule.isFree(pair.local) || (isJobsOwn(pair) && guardCoversRails)) {
      return "";
    }
    if (isGuarded()) {
      return guardCoversRails ? guard : guard + ", on the job's own TCP port alone";
    }
    InetAddress far = pair.remote.address();
    return Protection.isPrivate(peer) && !Protection.isPrivate(far)
        ? Protection.whyExposed(far)
        : "";
  }

  private boolean isJobsOwn(RailPair pair) {
    Rail near = pair.local;
    return !near.kind.isRdma()
        && pair.remote.address().equals(peer)
        && (near.own || near.address().equals(source));
  }
}
