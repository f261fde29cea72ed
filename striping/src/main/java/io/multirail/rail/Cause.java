package io.multirail.rail;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.io.Serializable;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletionException;

/**
 * Why a rail, a path or a fetch is as it is. Decisions, metrics and alerts read only the {@link
 * #code}; the words are for display. Immutable.
 */
public final class Cause implements Serializable {
  /** Metrics and JSON show these names in lower case. */
  public enum Code {
    // The choice of rails.
    CHOSEN,
    OUTRANKED,
    SHARED_PORT,
    LOCALITY,
    FILTERED,
    HOST_ONLY,
    UNFIT,
    GONE,
    NO_PARTNER,
    NO_RAIL_ON_SUBNET,
    HELD_BACK,
    // Faults of this host.
    LINK_DOWN,
    UNUSABLE,
    HOST_LIMIT,
    BAD_SETTINGS,
    OTHER_VERSION,
    // A path's silences, errors and refusals. The ranges below rely on this order.
    SILENT,
    MTU,
    PEER_SLOW,
    NOBODY_LISTENS,
    NO_ROUTE,
    CONNECTION_ERROR,
    BAD_BYTES,
    OTHER_PROCESS,
    WRONG_SECRET,
    REFUSED,
    // A peer's limits: it asks to be dialled again, or has no room. Neither is a path's fault.
    PEER_BUSY,
    PEER_FULL,
    // Why blocks did not come.
    NO_PATH,
    NO_RAILS,
    STOCK_SERVICE,
    BLOCK_UNAVAILABLE,
    LOCAL_FAULT,
    /** Read from an event log, which keeps the words. */
    RECORDED;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  private static final Set<Code> SILENCES = EnumSet.range(Code.SILENT, Code.PEER_SLOW);
  private static final Set<Code> ERRORS = EnumSet.range(Code.NOBODY_LISTENS, Code.BAD_BYTES);
  private static final Set<Code> REFUSALS = EnumSet.range(Code.OTHER_PROCESS, Code.REFUSED);

  public final Code code;

  /** The peer towards which it holds; empty if it holds for all. */
  public final String place;

  public final String detail;

  /** What to mend, in words; may be empty. */
  public final String fix;

  /** A {@code key=value} line that would put the rail to use; may be empty. */
  public final String remedy;

  public Cause(Code code, String detail) {
    this(code, detail, "");
  }

  public Cause(Code code, String detail, String fix) {
    this(code, "", detail, fix, "");
  }

  private Cause(Code code, String place, String detail, String fix, String remedy) {
    this.code = code;
    this.place = place;
    this.detail = detail;
    this.fix = fix;
    this.remedy = remedy;
  }

  /** The cause that was thrown, even inside another exception; or else one of that code. */
  public static Cause of(Throwable thrown, Code otherwise) {
    if (thrown instanceof CausedException) {
      return ((CausedException) thrown).reason;
    }
    if (thrown instanceof CompletionException && thrown.getCause() != null) {
      return of(thrown.getCause(), otherwise);
    }
    return new Cause(otherwise, Objects.toString(thrown.getMessage(), thrown.toString()));
  }

  @JsonCreator
  public static Cause recorded(String words) {
    return new Cause(Code.RECORDED, words);
  }

  public Cause towards(Object peer) {
    return new Cause(code, peer.toString(), detail, fix, remedy);
  }

  public Cause unless(String setting) {
    return new Cause(code, place, detail, fix, setting);
  }

  /** With these words before the detail. */
  public Cause after(String context) {
    return new Cause(code, place, context + detail, fix, remedy);
  }

  public boolean isSilence() {
    return SILENCES.contains(code);
  }

  public boolean isError() {
    return ERRORS.contains(code);
  }

  public boolean isRefusal() {
    return REFUSALS.contains(code);
  }

  public boolean isPeersLimit() {
    return code == Code.PEER_BUSY || code == Code.PEER_FULL;
  }

  public boolean isPathFailure() {
    return isSilence() || isError() || isRefusal();
  }

  /** Without the place and the remedy. */
  public String text() {
    return fix.isEmpty() ? detail : detail + "; " + fix;
  }

  @JsonValue
  @Override
  public String toString() {
    String where = (isPathFailure() ? "failed to " : "no path to ") + place + ": ";
    String words = (code == Code.HELD_BACK ? "held back: " : place.isEmpty() ? "" : where) + text();
    return remedy.isEmpty()
        ? words
        : words
            + "; to use it, "
            + (remedy.endsWith("=") ? "unset " + remedy.replace("=", "") : "set " + remedy);
  }
}
