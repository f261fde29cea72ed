package io.multirail.spark.report;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * An application's rails at one time. The public fields are the members of {@code /rails/json} and
 * of the event log's records, so each keeps its name and type for good.
 */
public final class RailsView {
  public int formatVersion = 1;
  public String multirailVersion = "";
  public long asOfMillis;

  /** Which transfer is in use, and why. */
  public String transfer = "";

  public long fetchedBytes;
  public long fallbackBytes;
  public Map<String, Long> bytesByBlockKind = new LinkedHashMap<>();
  public List<RailSum> rails = new ArrayList<>();
  public List<FallbackView> fallbacks = new ArrayList<>();
  public List<Incident> incidents = new ArrayList<>();
  public List<StageBytes> stages = new ArrayList<>();
  public Chart chart = new Chart();
  public List<ExecutorView> executors = new ArrayList<>();

  /** How many there were, of which the event log keeps only some. */
  public int executorCount;

  /** The rails of one name, over all executors. */
  public static final class RailSum {
    public String name = "";
    public String kind = "";
    public Map<String, Integer> executorsByState = new LinkedHashMap<>();
    public boolean inTrouble;
    public String reason = "";

    /** Means over the executors that know it; 0 if none does. */
    public double statedMbps;

    public double measuredMbps;

    /** The sum over all executors, in the last seconds. */
    public double nowMbps;

    public long fetchedBytes;
    public double share;
    public long failovers;
  }

  /** What Spark's own transfer carried for one reason. */
  public static final class FallbackView {
    public String code = "";
    public String reason = "";
    public long bytes;
    public String example = "";
  }

  /** Each rail's rate over all executors, in intervals for which all have reported. */
  public static final class Chart {
    public long startMillis;
    public long intervalMillis;
    public Map<String, double[]> mbps = new TreeMap<>();
  }
}
