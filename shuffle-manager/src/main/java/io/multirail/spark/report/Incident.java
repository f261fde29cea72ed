package io.multirail.spark.report;

/** Something that went wrong, from its start to its end. See {@link RailsView} on the fields. */
public final class Incident {
  /** Counts from 1 within an application. */
  public int id;

  public long startMillis;

  /** 0 while it lasts. */
  public long endMillis;

  /** Since when no executor has been there to tell whether it lasts; otherwise 0. */
  public long unknownSinceMillis;

  /** Where it was seen, and on which rail if on one. */
  public String host = "";

  public String rail = "";
  public String cause = "";

  public boolean lasts() {
    return endMillis == 0 && unknownSinceMillis == 0;
  }

  public Incident copy() {
    Incident copy = new Incident();
    copy.id = id;
    copy.startMillis = startMillis;
    copy.endMillis = endMillis;
    copy.unknownSinceMillis = unknownSinceMillis;
    copy.host = host;
    copy.rail = rail;
    copy.cause = cause;
    return copy;
  }
}
