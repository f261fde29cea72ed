package io.multirail.lab.compare;

import io.multirail.lab.LabException;
import io.multirail.lab.cluster.Application;
import io.multirail.lab.cluster.Comet;
import io.multirail.lab.cluster.TpchData;
import io.multirail.lab.net.Pause;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * One contender's new application, which runs one job step by step and checks it. Between calls its
 * processes are stopped, so that not even its compiler takes time from another's step.
 */
final class JobTurn implements AutoCloseable {
  final Contender contender;

  /** From {@code spark-submit} until every executor has run a task. */
  final Duration startTime;

  private final JobBench bench;
  private final Job job;
  private final JobSizes sizes;
  private final Map<Integer, Long> answers;
  private final Application application;
  private Pause pause;

  /**
   * @param answers the first answer to each query, which all later ones must equal
   */
  JobTurn(
      JobBench bench,
      Job job,
      Contender contender,
      Map<String, String> conf,
      JobSizes sizes,
      Map<Integer, Long> answers) {
    this.bench = bench;
    this.job = job;
    this.contender = contender;
    this.sizes = sizes;
    this.answers = answers;
    if (job == Job.TERASORT) {
      bench.generateSortInput(sizes.sortedBytes());
    }
    Path tables = job.isTpch() ? TpchData.tables(bench.cluster, sizes.scale) : null;
    long startNanos = System.nanoTime();
    application = bench.start(job + "-" + contender, conf);
    startTime = Duration.ofNanos(System.nanoTime() - startNanos);
    if (tables != null) {
      application.openTpch(tables);
    } else if (job == Job.CACHED) {
      application.cache(sizes.storedBytes(), "MEMORY_ONLY_SER");
    }
    bench.slowDownDisks();
    pause = application.pause();
  }

  Run begin(EqualRails rails) {
    bench.fabric.workers().forEach(worker -> rails.shape(worker, contender));
    if (job == Job.BROADCAST) {
      rails.shape(bench.fabric.master(), contender);
    }
    return new Run();
  }

  @Override
  public void close() {
    pause.resume();
    application.close();
  }

  private <T> T awake(Supplier<T> work) {
    pause.resume();
    try {
      return work.get();
    } finally {
      pause = application.pause();
    }
  }

  private Duration work(int step) {
    switch (job) {
      case TERASORT:
        return bench.sort(application);
      case TINY:
        return application.tinyQueries(Job.TINY_QUERIES_PER_STEP);
      case CACHED:
        return application.readCache();
      case BROADCAST:
        return application.broadcast(sizes.storedBytes());
      default:
        return query(sizes.queries.get(step));
    }
  }

  private Duration query(int number) {
    long startNanos = System.nanoTime();
    long answer = application.tpchAnswer(number);
    Duration time = Duration.ofNanos(System.nanoTime() - startNanos);
    if (answers.computeIfAbsent(number, first -> answer) != answer) {
      throw new LabException("Query " + number + " gave " + contender + " another answer");
    }
    if (job == Job.TPCH_COMET && application.countInPlan(Comet.EXCHANGE) == 0) {
      throw new LabException("Comet did not run the shuffles of query " + number);
    }
    return time;
  }

  /** The job, once. */
  final class Run {
    private final long stockBytesBefore = application.stockTransferBytes();
    private final Meter meter = new Meter(bench.fabric, bench.cluster.executors());
    private final List<Duration> steps = new ArrayList<>();
    private Duration time = Duration.ZERO;

    void step(int index) {
      Duration taken = awake(() -> work(index));
      steps.add(taken);
      time = time.plus(taken);
    }

    Duration time() {
      return time;
    }

    /** The sample's bytes are those on the rails. */
    Sample end() {
      Sample sample = meter.sample(meter.traffic().bytes(), time, JobBench.WORKERS);
      sample.steps = steps;
      return awake(
          () -> {
            long stockBytes = application.stockTransferBytes() - stockBytesBefore;
            Trial.requireClean(application, contender, stockBytes, sample.bytes);
            sample.with(
                Sample.Figure.PEAK_RESIDENT_MIB,
                bench.cluster.executors().stream()
                    .mapToDouble(Proc::peakResidentMib)
                    .average()
                    .orElse(Double.NaN));
            if (job == Job.TERASORT) {
              bench.validateSort(application);
            }
            return sample;
          });
    }
  }
}
