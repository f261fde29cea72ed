package io.multirail.spark.monitor;

import static java.util.stream.Collectors.toList;

import io.multirail.rail.RailState;
import io.multirail.spark.internal.RailsEvent;
import io.multirail.spark.report.ClusterReports;
import io.multirail.spark.report.ExecutorReport;
import io.multirail.spark.report.ExecutorView;
import io.multirail.spark.report.Fallback;
import io.multirail.spark.report.Incident;
import io.multirail.spark.report.RailReport;
import io.multirail.spark.report.RailsView;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The driver's watch over the rails. It keeps incidents and rates, warns, and writes the event
 * log's records. Any thread may call it; it shares the lock of the reports.
 */
public final class Monitor {
  private static final int MAX_LOGGED_EXECUTORS = 50;
  private static final long FIRST_SUMMARY_MILLIS = 60_000;

  /** The wait for the next summary is this part of the application's age, so there are few. */
  private static final int AGE_PER_SUMMARY = 10;

  private final String transfer;
  private final ClusterReports reports;
  private final LongSupplier clockMillis;
  private final long startMillis;
  private final Alarms alarms;
  private final SetupChecks setup;
  private final Incidents incidents = new Incidents(this::record);
  private final RecentRates rates = new RecentRates();
  private final StageShares stages = new StageShares();

  /** Null until Spark has an event log. */
  private @Nullable Consumer<RailsEvent> eventLog;

  private long lastSummaryMillis;
  private boolean changedSinceSummary = true;

  /**
   * @param transfer which transfer is in use, and why
   * @param conf all of Spark's settings
   */
  public Monitor(
      String transfer,
      ClusterReports reports,
      Map<String, String> conf,
      String sparkVersion,
      LongSupplier clockMillis,
      Consumer<String> warn) {
    this.transfer = transfer;
    this.reports = reports;
    this.clockMillis = clockMillis;
    startMillis = clockMillis.getAsLong();
    lastSummaryMillis = startMillis;
    alarms = new Alarms(warn);
    setup = new SetupChecks(conf, sparkVersion, alarms, startMillis);
    reports.observe(this::onReport);
  }

  public RailsView view() {
    synchronized (reports) {
      RailsView view = summary(false);
      view.incidents = incidents.all();
      view.stages = stages.latest();
      return view;
    }
  }

  /** {@code log} must not block. */
  public void recordTo(Consumer<RailsEvent> log) {
    synchronized (reports) {
      eventLog = log;
      incidents.all().forEach(this::record);
      recordSummary(false);
    }
  }

  /** About once a second. */
  public void tick() {
    synchronized (reports) {
      long now = clockMillis.getAsLong();
      incidents.tick(now);
      alarms.noteRecoveries(incidents::lastsOn);
      setup.tick(now);
      if (changedSinceSummary
          && now - lastSummaryMillis
              >= Math.max(FIRST_SUMMARY_MILLIS, (now - startMillis) / AGE_PER_SUMMARY)) {
        recordSummary(false);
      }
    }
  }

  void onExecutorAdded() {
    synchronized (reports) {
      setup.onExecutorAdded();
    }
  }

  void onExecutorRemoved(String executorId) {
    synchronized (reports) {
      reports.remove(executorId);
      rates.remove(executorId);
      incidents.set(executorId, List.of(), clockMillis.getAsLong());
      setup.onExecutorRemoved();
    }
  }

  void onJobStart(Properties properties) {
    synchronized (reports) {
      setup.onJobStart(properties, clockMillis.getAsLong());
    }
  }

  void onStageStart(int stageId, int attempt) {
    synchronized (reports) {
      stages.onStart(stageId, attempt, reports.totals());
    }
  }

  void onStageEnd(int stageId, int attempt, long remoteBytes) {
    synchronized (reports) {
      stages
          .onEnd(stageId, attempt, remoteBytes, reports.totals())
          .ifPresent(stage -> post(event -> event.stage = stage));
    }
  }

  void onApplicationEnd() {
    synchronized (reports) {
      incidents.tick(Long.MAX_VALUE);
      recordSummary(true);
    }
  }

  private void onReport(@Nullable ExecutorReport before, ExecutorReport report) {
    long now = clockMillis.getAsLong();
    changedSinceSummary = true;
    rates.add(report, now);
    setup.onReport();
    alarms.onReport(report);
    String who = "Executor " + report.executorId() + " on " + report.host();
    List<Incidents.Trouble> lasting = new ArrayList<>();
    if (!report.problem().isEmpty()) {
      lasting.add(
          new Incidents.Trouble(
              "no rails", report.host(), "", who + " has no rails: " + report.problem()));
    }
    for (RailReport rail : report.rails()) {
      if (rail.state() == RailState.FAILED || (rail.isFaulty() && report.problem().isEmpty())) {
        lasting.add(new Incidents.Trouble("rail", report.host(), rail.name(), rail.reason()));
      } else if (Reports.failsInPart(rail)) {
        // One host's cut cable shows at every other host, and is one incident.
        lasting.add(new Incidents.Trouble("paths", "", rail.name(), who + ": " + rail.reason()));
      } else if (rail.traffic().failovers() > Reports.traffic(before, rail.name()).failovers()) {
        incidents.note(
            new Incidents.Trouble(
                "paths", "", rail.name(), who + ": a path failed for a moment; its log says why"),
            now);
      }
    }
    incidents.set(report.executorId(), lasting, now);
    for (Fallback fallback : report.fallbacks()) {
      if (fallback.bytes() > Reports.fallbackBytes(before, fallback.reason())) {
        String cause =
            "Spark's own transfer took over. " + fallback.reason() + ". " + fallback.example();
        incidents.note(new Incidents.Trouble(fallback.reason().name(), "", "", cause), now);
      }
    }
  }

  private RailsView summary(boolean isLast) {
    RailsView view = Views.of(reports, rates, clockMillis.getAsLong(), isLast);
    view.transfer = transfer;
    return view;
  }

  private void recordSummary(boolean isLast) {
    lastSummaryMillis = clockMillis.getAsLong();
    changedSinceSummary = false;
    post(
        event -> {
          RailsView view = summary(isLast);
          view.executors = view.executors.stream().limit(MAX_LOGGED_EXECUTORS).collect(toList());
          for (ExecutorView executor : view.executors) {
            executor.rails.removeIf(
                rail ->
                    rail.state.equals(RailState.IDLE.toString())
                        && !rail.faulty
                        && rail.fetchedBytes == 0);
          }
          event.summary = view;
        });
  }

  private void record(Incident incident) {
    if (incident.id <= Incidents.MAX_KEPT) {
      post(event -> event.incident = incident);
    }
  }

  private void post(Consumer<RailsEvent> fill) {
    if (eventLog != null) {
      RailsEvent event = new RailsEvent();
      fill.accept(event);
      eventLog.accept(event);
    }
  }
}
