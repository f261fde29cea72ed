package io.multirail.host;

import java.net.InetAddress;
import org.jspecify.annotations.Nullable;

/** The kernel's answer to where a connection would go. Immutable. */
public final class Route {
  /** What becomes of its packets. */
  public enum Kind {
    /** They stay on this host. */
    LOCAL,
    ON_LINK,
    BY_GATEWAY,
    NONE,
    /** A route or rule says to drop them. */
    FORBIDDEN
  }

  public static final Route NONE = new Route(Kind.NONE, "", null, 0);
  public static final Route FORBIDDEN = new Route(Kind.FORBIDDEN, "", null, 0);

  public final Kind kind;

  /** Empty if the packets go nowhere. */
  public final String interfaceName;

  public final @Nullable InetAddress source;

  final int mtu;

  public Route(Kind kind, String interfaceName, @Nullable InetAddress source, int mtu) {
    this.kind = kind;
    this.interfaceName = interfaceName;
    this.source = source;
    this.mtu = mtu;
  }

  public boolean leavesTheHost() {
    return kind == Kind.ON_LINK || kind == Kind.BY_GATEWAY;
  }
}
