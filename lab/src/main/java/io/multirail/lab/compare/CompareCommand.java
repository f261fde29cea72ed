package io.multirail.lab.compare;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.multirail.lab.LabException;
import io.multirail.lab.Project;
import io.multirail.lab.cluster.Application;
import io.multirail.lab.cluster.SparkCluster;
import io.multirail.lab.cluster.SparkOptions;
import io.multirail.lab.compare.Sample.Figure;
import io.multirail.lab.net.Fabric;
import io.multirail.lab.net.Lab;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.TypeConversionException;

/** Lays out each fabric once, and gives each contender one application for all its scenarios. */
@Command(
    name = "compare",
    subcommands = {
      JobsCommand.class,
      ColdDiskCommand.class,
      UploadsCommand.class,
      AdviseCommand.class,
      GainCommand.class,
      ManyPeersCommand.class
    },
    description = "Measures the plugin against stock Spark, Spark over MPTCP and iperf3.")
public final class CompareCommand implements Callable<Integer> {
  private static final int LIMIT_RUNS = 2;

  @Parameters(
      paramLabel = "SCENARIO",
      converter = ScenarioNames.class,
      completionCandidates = ScenarioNames.class,
      description = "Any of: ${COMPLETION-CANDIDATES}.")
  private List<Scenario> scenarios = Scenario.ALL;

  @Option(
      names = "--contenders",
      split = ",",
      paramLabel = "NAME",
      description = "Only these, where they take part.")
  private List<Contender> contenders = List.of(Contender.values());

  @Option(names = "--jfr", description = "Keep flight recordings of the measured executors.")
  private boolean recordFlights;

  @Option(names = "--out", description = "The folder for results.md, chart.svg and recordings.")
  private Path out = Project.root().resolve("lab/target/comparison");

  @Mixin private final Effort effort = new Effort();
  @Mixin private final SparkOptions spark = new SparkOptions();

  private final Results results = new Results();
  private final Progress progress = new Progress();

  @Override
  public Integer call() throws IOException {
    if (effort.mib < 1 || effort.repeats < 1) {
      throw new LabException("--mib and --repeats must be at least 1");
    }
    Files.createDirectories(out);
    List<Scenario> chosen = Scenario.ALL.stream().filter(scenarios::contains).collect(toList());
    chosen.stream()
        .filter(scenario -> !scenario.isCpuBoundRead())
        .collect(
            groupingBy(
                scenario ->
                    List.of(scenario.wires.workers, scenario.wires.rails, scenario.wires.layout),
                LinkedHashMap::new,
                toList()))
        .values()
        .forEach(this::runOnOneFabric);
    runSideBySide(chosen.stream().filter(Scenario::isCpuBoundRead).collect(toList()));
    System.out.println("\n" + report() + "\nThe tables and the chart are in " + out);
    return results.hasFailures() ? 1 : 0;
  }

  private void runOnOneFabric(List<Scenario> group) {
    Wires wires = group.get(0).wires;
    try (Lab lab = new Lab("compare")) {
      progress.print(
          wires.workers + " workers, " + wires.rails + " rails; logs in " + lab.directory());
      Fabric fabric = wires.layOut(lab);
      for (Scenario scenario : turnsOf(Contender.IPERF3, group)) {
        record(scenario, Contender.IPERF3, () -> List.of(limit(scenario, fabric)));
      }
      for (Scenario scenario : turnsOf(Contender.BENCH, group)) {
        record(scenario, Contender.BENCH, () -> List.of(OneWay.bench(fabric, scenario.wires)));
      }
      List<Contender> onSpark =
          contenders.stream()
              .distinct()
              .filter(contender -> contender.isSpark() && !turnsOf(contender, group).isEmpty())
              .collect(toList());
      if (!onSpark.isEmpty()) {
        SparkCluster cluster = spark.startCluster(fabric);
        onSpark.forEach(contender -> runApplications(cluster, contender, group));
      }
    }
  }

  private void runSideBySide(List<Scenario> group) {
    try (Rivals rivals = new Rivals()) {
      contenders.stream()
          .distinct()
          .filter(contender -> !turnsOf(contender, group).isEmpty())
          .forEach(contender -> rivals.add(contender, Wires.unshaped(), spark));
      for (Scenario scenario : group) {
        rivals
            .measure(
                (SteadyRead) Objects.requireNonNull(scenario.workload),
                effort,
                (contender, application) -> trial(scenario, contender, application))
            .forEach((contender, samples) -> record(scenario, contender, () -> samples));
      }
    }
  }

  /** One application, unless a failure calls for a fresh one. */
  private void runApplications(SparkCluster cluster, Contender contender, List<Scenario> group) {
    Map<String, String> conf = contender.prepare(cluster.fabric(), spark);
    Iterator<Scenario> turns = turnsOf(contender, group).iterator();
    for (int attempt = 1; turns.hasNext(); attempt++) {
      try (Application application = new Application(cluster, contender + "-" + attempt, conf)) {
        boolean healthy = true;
        while (healthy && turns.hasNext()) {
          Scenario scenario = turns.next();
          healthy = record(scenario, contender, () -> measure(scenario, contender, application));
        }
      }
    }
  }

  private List<Sample> measure(Scenario scenario, Contender contender, Application application) {
    return Objects.requireNonNull(scenario.workload)
        .measure(trial(scenario, contender, application));
  }

  private Trial trial(Scenario scenario, Contender contender, Application application) {
    Recorder recorder =
        new Recorder(
            recordFlights ? application.cluster().executors() : List.of(),
            out.toAbsolutePath().resolve(scenario + "-" + contender));
    return new Trial(application, contender, scenario.wires, effort, recorder);
  }

  /** The best of several, since a limit that came out low would flatter every contender. */
  private static Sample limit(Scenario scenario, Fabric fabric) {
    return Stream.generate(
            () ->
                scenario.workload == null
                    ? OneWay.iperf(fabric, scenario.wires)
                    : scenario.workload.limit(fabric, scenario.wires))
        .limit(LIMIT_RUNS)
        .max(Comparator.comparingDouble(sample -> sample.get(Figure.MBPS)))
        .orElseThrow();
  }

  private List<Scenario> turnsOf(Contender contender, List<Scenario> group) {
    return group.stream()
        .filter(each -> contenders.contains(contender) && each.contenders.contains(contender))
        .collect(toList());
  }

  /** Writes the files anew each time, so that an interrupted run keeps what it has measured. */
  private boolean record(Scenario scenario, Contender contender, Supplier<List<Sample>> turn) {
    String what = scenario + ", " + contender + ": ";
    try {
      Samples samples = new Samples(turn.get());
      results.add(scenario, contender, samples);
      Sample median = samples.median();
      progress.print(
          what + Math.round(median.get(Figure.MBPS)) + " Mbit/s, shares " + median.shares);
      return true;
    } catch (LabException e) {
      progress.print(what + e.getMessage());
      results.addFailure(what + e.toString().lines().findFirst().orElseThrow());
      return false;
    } finally {
      save();
    }
  }

  private void save() {
    try {
      Files.writeString(out.resolve("results.md"), report());
      Files.writeString(out.resolve("chart.svg"), Chart.toSvg(results));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private String report() {
    return String.format(
        "%s, Java %s, Linux %s, %d cores for all hosts together; `%s`.%n%n%s",
        spark,
        System.getProperty("java.version"),
        System.getProperty("os.version"),
        Runtime.getRuntime().availableProcessors(),
        effort,
        results.toMarkdown());
  }

  static final class ScenarioNames implements ITypeConverter<Scenario>, Iterable<String> {
    @Override
    public Scenario convert(String name) {
      return Scenario.ALL.stream()
          .filter(scenario -> scenario.name.equalsIgnoreCase(name))
          .findAny()
          .orElseThrow(() -> new TypeConversionException(name + " is none of " + Scenario.ALL));
    }

    @Override
    public Iterator<String> iterator() {
      return Scenario.ALL.stream().map(Scenario::toString).iterator();
    }
  }
}
