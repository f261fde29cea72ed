package io.multirail.spark.report;

/** Something that went wrong, from its start to its end. See {@link RailsView} on the fields. */
public final class Incident {
  /** Counts from 1 within an application. */
  public int id;

  public long startMillis;

  /** 0 while it lasts. */
  public long endMillis;

  /** Empty where it concerns no one host, or no one rail. */
  public String host = "";

  public String rail = "";
  public String cause = "";

  public Incident copy() {
    Incident copy = new Incident();
    copy.id = id;
    copy.startMillis = startMillis;
    copy.endMillis = endMillis;
    copy.host = host;
    copy.rail = rail;
    copy.cause = cause;
    return copy;
  }
}
