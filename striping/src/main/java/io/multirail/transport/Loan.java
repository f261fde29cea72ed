package io.multirail.transport;

/**
 * A transport's offer of the buffer in which some bytes arrived. Whoever keeps it need not copy
 * them. Nothing writes to the buffer until every keeper has let go, and it outlives the transport.
 */
public interface Loan {
  /** The memory that keeping it holds, used or not. */
  int capacity();

  /** False if the transport cannot spare it. Only during the call that made the offer. */
  boolean keep();

  /** Once for each successful {@link #keep}, on any thread. */
  void letGo();
}
