package io.multirail.spark.report;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** One executor in a {@link RailsView}. */
public final class ExecutorView {
  /** Those in trouble first, then the live ones, each by id. */
  public static final Comparator<ExecutorView> TROUBLE_FIRST =
      Comparator.comparing((ExecutorView executor) -> !executor.inTrouble)
          .thenComparing(executor -> executor.departed)
          .thenComparingInt(executor -> executor.id.length())
          .thenComparing(executor -> executor.id);

  public String id = "";
  public String host = "";
  public boolean departed;
  public boolean inTrouble;

  /** Why it has no rails; empty if it has. */
  public String problem = "";

  public List<Rail> rails = new ArrayList<>();
  public List<RailsView.FallbackView> fallbacks = new ArrayList<>();

  /** One of its NICs or card ports. */
  public static final class Rail {
    public String name = "";
    public String kind = "";
    public String state = "";
    public String reason = "";

    /** The settings want it, and the host cannot give it or it has no link. */
    public boolean faulty;

    public boolean inTrouble;
    public int statedMbps;
    public double measuredMbps;
    public double nowMbps;
    public long fetchedBytes;
    public long servedBytes;
    public long failovers;
  }
}
