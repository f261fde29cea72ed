package io.multirail.status;

/**
 * Words in messages that another process recognises. Released processes send these facts in no
 * other form, so the words must stay.
 */
public final class Phrases {
  /** Begins a rail's reason, followed by "to" and the peer. */
  public static final String FAILED = "failed ";

  /** Begins a path's reason, followed by the server's own words. */
  public static final String REFUSED = "refused: ";

  /** Begins those words where a secret is missing or wrong. */
  public static final String AUTHENTICATION = "authentication";

  /** In a node service's name. */
  public static final String TLS_ONLY = " (TLS only: ";

  /** In the cause of a fallback. */
  public static final String HAS_NO_RAILS = " has no rails: ";

  /** In the cause of a fallback. */
  public static final String NOT_OUR_SERVICE = " is down, or is not a MultirailShuffleService. ";

  private Phrases() {}
}
