package io.multirail.lab.compare;

import static java.util.stream.Collectors.joining;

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

/** Gives each contender new applications, in an order that reverses with each repeat. */
@Command(
    name = "jobs",
    description = "Times whole jobs against stock Spark, a bond and one wide wire.")
final class JobsCommand implements Callable<Integer> {
  private static final List<Contender> CONTENDERS =
      List.of(Contender.STOCK, Contender.MULTIRAIL, Contender.BOND, Contender.WIDE);

  @Parameters(paramLabel = "JOB", description = "Any of: ${COMPLETION-CANDIDATES}.")
  private List<Job> jobs = List.of(Job.values());

  @Option(
      names = "--wires",
      split = ",",
      converter = EqualRails.Parser.class,
      description = "Rails and their Mbit/s.")
  private List<EqualRails> wires = List.of(new EqualRails(2, 100), new EqualRails(4, 50));

  @Option(names = "--contenders", split = ",", paramLabel = "NAME", description = "Only these.")
  private List<Contender> contenders = CONTENDERS;

  @Option(names = "--repeats", description = "Applications of each contender.")
  private int repeats = 1;

  @Option(names = "--runs", description = "Runs of the job in each application.")
  private int runs = 2;

  @Option(names = "--out", description = "The folder for jobs.md.")
  private Path out = Project.root().resolve("lab/target/comparison");

  @Mixin private final JobSizes sizes = new JobSizes();
  @Mixin private final SparkOptions spark = new SparkOptions();

  private final Progress progress = new Progress();
  private final List<JobTimes> results = new ArrayList<>();

  @Override
  public Integer call() throws IOException {
    sizes.check();
    if (repeats < 1 || runs < 1 || !CONTENDERS.containsAll(contenders)) {
      throw new LabException("Needs a repeat, a run, and contenders of " + CONTENDERS);
    }
    Files.createDirectories(out);
    for (EqualRails rails : wires) {
      try (Heats heats = new Heats(rails.count, spark, sizes)) {
        for (Job job : jobs) {
          measure(heats, job, rails);
        }
      }
    }
    System.out.println("\n" + report() + "\nThe table is in " + out);
    return 0;
  }

  private void measure(Heats heats, Job job, EqualRails rails) throws IOException {
    JobTimes times = new JobTimes(job, rails);
    results.add(times);
    List<Contender> order = new ArrayList<>(contenders);
    for (int repeat = 0; repeat < repeats; repeat++) {
      heats.run(
          job,
          order,
          Collections.nCopies(runs, rails),
          (turn, run, sample) -> {
            times.add(turn, run, sample);
            progress.print(
                job + ", " + rails + ", " + turn.contender + ": " + sample.describeTime());
          });
      Files.writeString(out.resolve("jobs.md"), report());
      Collections.reverse(order);
    }
  }

  private String report() {
    return String.format(
            "%s, %d cores for all hosts together; `%s --repeats %d --runs %d`.%n%n%s%s",
            spark,
            Runtime.getRuntime().availableProcessors(),
            sizes,
            repeats,
            runs,
            JobTimes.HEADINGS,
            results.stream().map(JobTimes::toMarkdown).collect(joining()))
        + results.stream().map(times -> times.byQuery(sizes.queries)).collect(joining());
  }
}
