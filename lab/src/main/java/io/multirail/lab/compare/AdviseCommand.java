package io.multirail.lab.compare;

import com.google.gson.JsonObject;
import io.multirail.lab.Project;
import io.multirail.lab.cluster.SparkOptions;
import io.multirail.lab.node.Cli;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Holds what {@code multirail advise} predicts from a stock run to what more wires really give. */
@Command(
    name = "advise",
    description = "Compares the predictions of multirail advise with runs on more wires.")
final class AdviseCommand implements Callable<Integer> {
  private static final int MOST_WIRES = 4;

  @Parameters(paramLabel = "JOB", description = "Any of: ${COMPLETION-CANDIDATES}.")
  private List<Job> jobs = List.of(Job.TERASORT, Job.TPCH);

  @Option(names = "--mbps", split = ",", description = "Of each wire.")
  private List<Integer> speeds = List.of(50, 800);

  @Mixin private final JobSizes sizes = new JobSizes();
  @Mixin private final SparkOptions spark = new SparkOptions();

  private final Map<Integer, Long> answers = new HashMap<>();
  private final Progress progress = new Progress();

  /** The job's time, and the advice from its application's log. */
  private static final class Outcome {
    final double seconds;
    final JsonObject advice;

    Outcome(double seconds, JsonObject advice) {
      this.seconds = seconds;
      this.advice = advice;
    }

    double predicted(String wires) {
      return seconds
          - advice.get("secondsSavedOn" + wires + "Wires").getAsDouble()
          - advice.get("secondsSavedByWriter").getAsDouble();
    }
  }

  @Override
  public Integer call() {
    sizes.check();
    List<String> rows = new ArrayList<>();
    try (JobBench bench = new JobBench(MOST_WIRES, false, spark, sizes)) {
      for (Job job : jobs) {
        for (int mbps : speeds) {
          Outcome stock = run(bench, job, Contender.STOCK, 1, mbps);
          double two = run(bench, job, Contender.MULTIRAIL, 2, mbps).seconds;
          double four = run(bench, job, Contender.MULTIRAIL, MOST_WIRES, mbps).seconds;
          rows.add(
              String.format(
                  Locale.ROOT,
                  "| %s | %d | %.1f | %s | %s |",
                  job.title,
                  mbps,
                  stock.seconds,
                  compared(stock.predicted("Two"), two),
                  compared(stock.predicted("Four"), four)));
        }
      }
    }
    System.out.printf("%n%s; `%s`.%n%n", spark, sizes);
    System.out.println(
        "| Job | Mbit/s | One wire, s | Two: predicted, measured | Four: predicted, measured |");
    System.out.println("|---|---|---|---|---|");
    rows.forEach(System.out::println);
    return 0;
  }

  private Outcome run(JobBench bench, Job job, Contender contender, int wires, int wireMbps) {
    Path logs = Project.newRunDirectory("events-" + job + "-" + wires + "x" + wireMbps);
    Map<String, String> conf = job.conf(contender);
    conf.put("spark.eventLog.enabled", "true");
    conf.put("spark.eventLog.dir", logs.toString());
    if (contender.isPlugin()) {
      conf.put(
          "spark.shuffle.multirail.include",
          String.join(",", bench.fabric.railNames().subList(0, wires)));
      if (!job.isTpch()) {
        // For RDDs advise predicts the rails' gain alone, which is what spark.plugins gives.
        conf.put("spark.shuffle.multirail.writer", "spark");
      }
    }
    Duration time;
    try (JobTurn turn = new JobTurn(bench, job, contender, conf, sizes, answers)) {
      JobTurn.Run run = turn.begin(new EqualRails(MOST_WIRES, wireMbps));
      IntStream.range(0, job.steps(sizes)).forEach(run::step);
      time = run.time();
      run.end();
    }
    progress.print(job + ", " + wires + "x" + wireMbps + ": " + time.toMillis() + " ms");
    JsonObject advice =
        Cli.run(bench.fabric.master(), "advise", logs)
            .getAsJsonArray("applications")
            .get(0)
            .getAsJsonObject();
    return new Outcome((double) time.toMillis() / 1000, advice);
  }

  private static String compared(double predicted, double measured) {
    return String.format(
        Locale.ROOT, "%.1f, %.1f (%+.0f%%)", predicted, measured, 100 * (predicted / measured - 1));
  }
}
