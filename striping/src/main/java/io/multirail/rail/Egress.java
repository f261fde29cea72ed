package io.multirail.rail;

/**
 * How a TCP socket leaves the host. An address alone does not choose the NIC, but a socket that is
 * tied to one skips the site's routes and misses whatever arrives on another.
 */
public enum Egress {
  /** As the job's own sockets do: the kernel chooses the address too. */
  ORDINARY,
  /** From the rail's address, by the kernel's routes. */
  ROUTED,
  /** Tied to the rail's NIC where that works, and otherwise as {@link #ROUTED}. */
  TIED_OR_ROUTED,
  /** Tied to the rail's NIC, since the kernel's routes would take another. */
  TIED,
  /** No route leads over the rail's NIC, so the dial fails. */
  NONE
}
