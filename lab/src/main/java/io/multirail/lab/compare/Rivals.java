package io.multirail.lab.compare;

import static java.util.Objects.requireNonNull;

import io.multirail.lab.cluster.Application;
import io.multirail.lab.cluster.Shuffle;
import io.multirail.lab.cluster.SparkOptions;
import io.multirail.lab.net.Fabric;
import io.multirail.lab.net.Lab;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;

/**
 * Contenders that are up at once, each in a lab of its own, and take turns read by read. Where the
 * CPU is the limit, a machine's speed drifts by more within a minute than they differ.
 */
final class Rivals implements AutoCloseable {
  private static final int ROUNDS_PER_REPEAT = 7;

  private final List<Lab> labs = new ArrayList<>();
  private final Map<Contender, Application> applications = new EnumMap<>(Contender.class);

  void add(Contender contender, Wires wires, SparkOptions spark) {
    Lab lab = new Lab("compare-" + contender);
    labs.add(lab);
    Fabric fabric = Fabric.ofRails(lab, wires.workers, wires.rails);
    Map<String, String> conf = contender.prepare(fabric, spark);
    Application application =
        new Application(spark.startCluster(fabric), contender.toString(), conf);
    lab.onClose(application::close);
    applications.put(contender, application);
  }

  Map<Contender, List<Sample>> measure(
      SteadyRead work, Effort effort, BiFunction<Contender, Application, Trial> trialOf) {
    Map<Contender, Trial> trials = new EnumMap<>(Contender.class);
    Map<Contender, Shuffle> shuffles = new EnumMap<>(Contender.class);
    Map<Contender, List<Sample>> samples = new EnumMap<>(Contender.class);
    applications.forEach(
        (contender, application) -> trials.put(contender, trialOf.apply(contender, application)));
    trials.forEach((contender, trial) -> shuffles.put(contender, work.prepare(trial)));
    Runnable round =
        () ->
            shuffles.forEach(
                (contender, shuffle) -> {
                  Trial trial = requireNonNull(trials.get(contender));
                  samples
                      .computeIfAbsent(contender, any -> new ArrayList<>())
                      .add(trial.withMemory(trial.read(shuffle, shuffle.waves())));
                });
    // These reads are short and noisy, and gain most from the JIT.
    for (int i = 0; i < effort.warmups / 2; i++) {
      round.run();
    }
    samples.clear();
    trials.values().forEach(Trial::begin);
    for (int i = 0; i < ROUNDS_PER_REPEAT * effort.repeats; i++) {
      round.run();
    }
    trials.forEach((contender, trial) -> trial.end(requireNonNull(samples.get(contender))));
    return samples;
  }

  @Override
  public void close() {
    labs.forEach(Lab::close);
  }
}
