package io.multirail.lab.compare;

import io.multirail.lab.LabException;
import io.multirail.lab.Project;
import io.multirail.lab.cluster.SparkOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Keeps one warm application per job and contender, and changes the wires under it. */
@Command(name = "gain", description = "Charts what a second wire gains, by Mbit/s per core.")
final class GainCommand implements Callable<Integer> {
  private static final int RAILS = 2;

  /** Of a shuffle's bytes. In a large cluster all cross the wires, which must be faster by that. */
  private static final double REMOTE_SHARE = 1 - 1.0 / JobBench.WORKERS;

  @Parameters(paramLabel = "JOB", description = "Any of: ${COMPLETION-CANDIDATES}.")
  private List<Job> jobs = List.of(Job.TERASORT, Job.TPCH, Job.TPCH_COMET);

  @Option(names = "--mbps", split = ",", description = "The speeds of each of the two rails.")
  private List<Integer> speeds = List.of(50, 150, 400, 800);

  @Option(names = "--warmups", description = "Unmeasured runs in each application.")
  private int warmups = 2;

  @Option(names = "--out", description = "The folder for gain.svg.")
  private Path out = Project.root().resolve("lab/target/comparison");

  @Mixin private final JobSizes sizes = new JobSizes();
  @Mixin private final SparkOptions spark = new SparkOptions();

  private final Progress progress = new Progress();

  @Override
  public Integer call() throws IOException {
    sizes.check();
    if (Collections.min(speeds) < 1 || warmups < 0) {
      throw new LabException("Needs positive speeds, and no negative count");
    }
    Files.createDirectories(out);
    GainChart chart = new GainChart();
    try (Heats heats = new Heats(RAILS, spark, sizes)) {
      for (Job job : jobs) {
        measure(heats, job, chart);
        Files.writeString(out.resolve("gain.svg"), chart.toSvg());
      }
    }
    System.out.println("The chart is in " + out);
    return 0;
  }

  private void measure(Heats heats, Job job, GainChart chart) {
    List<EqualRails> runs =
        new ArrayList<>(
            Collections.nCopies(warmups, new EqualRails(RAILS, Collections.max(speeds))));
    // The fastest wires come last, where the JIT matters most.
    speeds.stream().sorted().forEach(mbps -> runs.add(new EqualRails(RAILS, mbps)));
    double[] stockSeconds = new double[runs.size()];
    double coresPerWorker = (double) Runtime.getRuntime().availableProcessors() / JobBench.WORKERS;
    heats.run(
        job,
        List.of(Contender.STOCK, Contender.MULTIRAIL),
        runs,
        (turn, run, sample) -> {
          progress.print(
              job + ", " + runs.get(run) + ", " + turn.contender + ": " + sample.describeTime());
          double seconds = Sample.seconds(sample.time);
          if (turn.contender == Contender.STOCK) {
            stockSeconds[run] = seconds;
          } else if (run >= warmups) {
            double mbpsPerCore = runs.get(run).mbps / coresPerWorker / REMOTE_SHARE;
            chart.add(job, mbpsPerCore, stockSeconds[run] / seconds);
          }
        });
  }
}
