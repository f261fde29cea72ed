package io.multirail.spark.internal;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.multirail.spark.report.Incident;
import io.multirail.spark.report.RailsView;
import io.multirail.spark.report.StageBytes;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.jspecify.annotations.Nullable;

/**
 * One record of Spark's event log: an incident, a stage or a summary. Stored logs name this class,
 * so it never moves. A history server without it skips these records.
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public final class RailsEvent implements SparkListenerEvent {
  public static final int FORMAT_VERSION = 1;

  public int formatVersion = FORMAT_VERSION;

  /** Written at each change. A later one of the same id replaces it. */
  public @Nullable Incident incident;

  public @Nullable StageBytes stage;

  /** Without incidents and stages. A later one replaces it. */
  public @Nullable RailsView summary;
}
