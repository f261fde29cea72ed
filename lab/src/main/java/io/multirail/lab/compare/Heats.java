package io.multirail.lab.compare;

import static java.util.stream.Collectors.toList;

import io.multirail.lab.cluster.SparkOptions;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Runs one job for several contenders. The machine's speed drifts, so where the job has steps all
 * are up at once, each in a lab of its own, and take turns step by step.
 */
final class Heats implements AutoCloseable {
  /** Hears of each run, in their order. */
  @FunctionalInterface
  interface Listener {
    void onRun(JobTurn turn, int run, Sample sample);
  }

  /** By whether its wires are bonded, and by its place among the turns. */
  private final Map<List<Object>, JobBench> benches = new HashMap<>();

  private final Map<Integer, Long> answers = new HashMap<>();
  private final int rails;
  private final SparkOptions spark;
  private final JobSizes sizes;

  Heats(int rails, SparkOptions spark, JobSizes sizes) {
    this.rails = rails;
    this.spark = spark;
    this.sizes = sizes;
  }

  /** Gives each contender one new application, in which the job runs once on each of the wires. */
  void run(Job job, List<Contender> contenders, List<EqualRails> runs, Listener listener) {
    if (job.steps(sizes) > 1) {
      runTogether(job, contenders, runs, listener);
    } else {
      contenders.forEach(contender -> runTogether(job, List.of(contender), runs, listener));
    }
  }

  @Override
  public void close() {
    benches.values().forEach(JobBench::close);
  }

  private void runTogether(
      Job job, List<Contender> contenders, List<EqualRails> runs, Listener listener) {
    List<JobTurn> turns = new ArrayList<>();
    try {
      for (Contender contender : contenders) {
        boolean bonded = contender == Contender.BOND;
        JobBench bench =
            benches.computeIfAbsent(
                List.of(bonded, turns.size()), any -> new JobBench(rails, bonded, spark, sizes));
        Map<String, String> conf =
            contender.isPlugin() ? spark.over(job.conf(contender)) : job.conf(contender);
        if (bonded) {
          conf.putAll(contender.prepare(bench.fabric));
        }
        if (sizes.cacheMib > 0) {
          // A heap that grew would take the room of the cache before the limit could follow.
          conf.put("spark.executor.extraJavaOptions", "-Xms2g -XX:+AlwaysPreTouch");
        }
        conf.putAll(sizes.conf);
        turns.add(new JobTurn(bench, job, contender, conf, sizes, answers));
      }
      for (int run = 0; run < runs.size(); run++) {
        List<Sample> samples = runOnce(turns, runs.get(run), job.steps(sizes), run);
        for (int i = 0; i < turns.size(); i++) {
          listener.onRun(turns.get(i), run, samples.get(i));
        }
      }
    } finally {
      turns.forEach(JobTurn::close);
    }
  }

  /** Who goes first changes with each step and each round, so every query sees both orders. */
  private static List<Sample> runOnce(List<JobTurn> turns, EqualRails wires, int steps, int round) {
    List<JobTurn.Run> runs = turns.stream().map(turn -> turn.begin(wires)).collect(toList());
    List<JobTurn.Run> order = new ArrayList<>(runs);
    if (round % 2 == 1) {
      Collections.reverse(order);
    }
    for (int step = 0; step < steps; step++) {
      for (JobTurn.Run run : order) {
        run.step(step);
      }
      Collections.reverse(order);
    }
    return runs.stream().map(JobTurn.Run::end).collect(toList());
  }
}
