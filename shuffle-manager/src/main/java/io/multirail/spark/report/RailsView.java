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

  /** Blocks that the rails were asked for, and that Spark's own transfer carried. */
  public long fallbackBytes;

  /** Whole blocks over the rails, and by Spark's own transfer for whatever reason. */
  public Map<String, Long> bytesByBlockKind = new LinkedHashMap<>();

  public Map<String, Long> stockBytesByBlockKind = new LinkedHashMap<>();

  /** By the writer and the reason for it. */
  public Map<String, Long> mapTasksByWriter = new LinkedHashMap<>();

  public List<RailSum> rails = new ArrayList<>();
  public List<Fallback> fallbacks = new ArrayList<>();
  public List<Incident> incidents = new ArrayList<>();
  public List<StageBytes> stages = new ArrayList<>();
  public Chart chart = new Chart();
  public List<ExecutorReport> executors = new ArrayList<>();

  /** How many there were, of which the event log keeps only some. */
  public int executorCount;

  /** It was read from an event log, so only the incidents and stages may be later than its time. */
  public boolean recorded;

  /** Each rail's rate over all executors, in intervals for which all have reported. */
  public static final class Chart {
    public long startMillis;
    public long intervalMillis;
    public Map<String, double[]> mbps = new TreeMap<>();
  }
}
