package io.multirail.fetch.shared;

/** Why a path is out of use, in words for an operator. */
public final class PathFailure {
  /** Says how much hope there is of it passing by itself. */
  public enum Kind {
    /** The peer said no, or is not the process that was advertised. */
    REFUSED,
    /** A connection failed or carried wrong bytes. */
    ERROR,
    /** Nothing came back. */
    SILENT
  }

  public final Kind kind;
  public final String reason;

  public PathFailure(Kind kind, String reason) {
    this.kind = kind;
    this.reason = reason;
  }
}
