package io.multirail.spark.monitor;

import static java.util.stream.Collectors.toList;

import io.multirail.config.Version;
import io.multirail.memory.LruMap;
import io.multirail.rail.Cause;
import io.multirail.rail.Cause.Code;
import io.multirail.spark.internal.RailsEvent;
import io.multirail.spark.monitor.Incidents.Trouble;
import io.multirail.spark.report.ClusterReports;
import io.multirail.spark.report.ExecutorReport;
import io.multirail.spark.report.Incident;
import io.multirail.spark.report.Ledger;
import io.multirail.spark.report.RailMetrics;
import io.multirail.spark.report.RailTotals;
import io.multirail.spark.report.RailsView;
import io.multirail.spark.report.StageBytes;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/**
 * The driver's watch over the rails. It sums the executors' reports, keeps incidents and stages,
 * warns, and makes the event log's records. Any thread may call it.
 */
public final class Monitor {
  private static final int MAX_STAGES = 1000;
  private static final int MAX_LOGGED_EXECUTORS = 50;
  private static final long FIRST_SUMMARY_MILLIS = 60_000;

  /** The wait for the next summary is this part of the application's age, so there are few. */
  private static final int AGE_PER_SUMMARY = 10;

  /** The sums, for Spark's metrics system. */
  public final RailMetrics metrics = new RailMetrics(this::totals);

  private final String transfer;
  private final LongSupplier clockMillis;
  private final long startMillis;
  private final ClusterReports reports;
  private final Incidents incidents = new Incidents(this::record);
  private final Alarms alarms;
  private final SetupChecks setup;
  private final Map<List<Integer>, StageBytes> stages = new LruMap<>(MAX_STAGES);
  private Consumer<RailsEvent> eventLog = event -> {};
  private long lastSummaryMillis;
  private boolean changedSinceSummary = true;

  /**
   * @param transfer which transfer is in use, and why
   * @param conf all of Spark's settings
   */
  public Monitor(
      String transfer,
      Map<String, String> conf,
      String sparkVersion,
      LongSupplier clockMillis,
      Consumer<String> warn) {
    this.transfer = transfer;
    this.clockMillis = clockMillis;
    startMillis = clockMillis.getAsLong();
    lastSummaryMillis = startMillis;
    reports = new ClusterReports(startMillis);
    alarms = new Alarms(warn, incidents);
    setup = new SetupChecks(conf, sparkVersion, alarms, startMillis);
  }

  public synchronized RailTotals totals() {
    return reports.totals();
  }

  public synchronized RailsView view() {
    RailsView view = summary(false);
    view.incidents = incidents.all();
    stages.values().forEach(stage -> view.stages.add(copyOf(stage)));
    return view;
  }

  /** {@code log} must not block. */
  public synchronized void recordTo(Consumer<RailsEvent> log) {
    eventLog = log;
    incidents.all().forEach(this::record);
    recordSummary(false);
  }

  /** About once a second, with why the application's file is not in force. */
  public synchronized void tick(Optional<Cause> refusedFile) {
    long now = clockMillis.getAsLong();
    if (refusedFile.isPresent()) {
      String words = "The application file is ignored: " + refusedFile.get();
      incidents.note(new Trouble(List.of(words), "the driver", "", words), now);
    }
    reports.tick(now);
    metrics.showRails(reports.railNames());
    incidents.tick(now);
    alarms.tick(now);
    setup.tick(now);
    long wait = Math.max(FIRST_SUMMARY_MILLIS, (now - startMillis) / AGE_PER_SUMMARY);
    if (changedSinceSummary && now - lastSummaryMillis >= wait) {
      recordSummary(false);
    }
  }

  public synchronized void onReport(ExecutorReport report) {
    long now = clockMillis.getAsLong();
    int rails = reports.railNames().size();
    ExecutorReport before = reports.accept(report, now);
    if (reports.railNames().size() > rails) {
      metrics.showRails(reports.railNames());
    }
    report.stages.forEach(tasks -> stages.merge(tasks.key(), copyOf(tasks), StageBytes::add));
    changedSinceSummary = true;
    setup.onReport();
    if (!report.departed) {
      alarms.onReport(report, before, now);
      incidents.set(report, Troubles.lasting(report), now);
      Troubles.notePassing(report, before, incidents, now);
    }
  }

  /** What a driver without rails has fetched. */
  public synchronized void countDrivers(Ledger ledger) {
    reports.acceptUnlisted(ledger.addTo(new ExecutorReport()));
  }

  /** {@code who} has another release of the jar. */
  public synchronized void onOtherVersion(String who) {
    String words =
        who
            + ", and the driver runs "
            + Version.current()
            + ". Such executors use Spark's own transfer. Give all the same Multirail jar.";
    long now = clockMillis.getAsLong();
    setup.onReport();
    alarms.once(Code.OTHER_VERSION, words);
    incidents.note(new Trouble(List.of(Code.OTHER_VERSION), "", "", words), now);
  }

  synchronized void onExecutorAdded() {
    setup.onExecutorAdded();
  }

  synchronized void onExecutorRemoved(String executorId) {
    reports.remove(executorId);
    incidents.onLeft(executorId, reports.liveExecutors(), clockMillis.getAsLong());
    setup.onExecutorRemoved();
  }

  synchronized void onJobStart(Properties properties) {
    setup.onJobStart(properties, clockMillis.getAsLong());
  }

  /** Once the reports of its tasks have been handed over. */
  synchronized void onStageEnd(int stageId, int attempt) {
    StageBytes stage = stages.get(List.of(stageId, attempt));
    if (stage != null) {
      post(event -> event.stage = copyOf(stage));
    }
  }

  synchronized void onApplicationEnd() {
    incidents.tick(Long.MAX_VALUE);
    recordSummary(true);
  }

  private RailsView summary(boolean isLast) {
    RailsView view = reports.view(clockMillis.getAsLong(), isLast);
    view.transfer = transfer;
    return view;
  }

  private void recordSummary(boolean isLast) {
    lastSummaryMillis = clockMillis.getAsLong();
    changedSinceSummary = false;
    RailsView view = summary(isLast);
    view.executors =
        view.executors.stream().limit(MAX_LOGGED_EXECUTORS).map(Monitor::briefly).collect(toList());
    post(event -> event.summary = view);
  }

  private static ExecutorReport briefly(ExecutorReport whole) {
    ExecutorReport brief = new ExecutorReport(whole.id, whole.host, whole.problem, whole.rails, 0);
    brief.departed = whole.departed;
    brief.inTrouble = whole.inTrouble;
    brief.fallbacks = whole.fallbacks;
    return brief;
  }

  private static StageBytes copyOf(StageBytes stage) {
    return new StageBytes(stage.stageId, stage.attempt).add(stage);
  }

  private void record(Incident incident) {
    post(event -> event.incident = incident);
  }

  private void post(Consumer<RailsEvent> fill) {
    RailsEvent event = new RailsEvent();
    fill.accept(event);
    eventLog.accept(event);
  }
}
