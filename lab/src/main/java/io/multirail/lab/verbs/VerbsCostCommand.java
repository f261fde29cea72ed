package io.multirail.lab.verbs;

import static java.util.stream.Collectors.toList;

import com.google.gson.Gson;
import io.multirail.lab.Command;
import io.multirail.lab.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** Runs the latest release and this build in turn over the null card, and prints the medians. */
@CommandLine.Command(
    name = "verbs-cost",
    description =
        "The host's own CPU cost of RDMA, over a card that moves no payload. A ceiling, never a speed.")
public final class VerbsCostCommand implements Callable<Integer> {
  private static final Duration LIMIT = Duration.ofMinutes(15);

  /** Far more than the processor's caches. */
  private static final int FILE_MEBIBYTES = 1024;

  /** What each build gives a port of 200 Gbit/s. */
  private static final int LINKS = 4;

  @Option(names = "--rounds", description = "Processes for each contender.")
  private int rounds = 5;

  @Option(names = "--seconds", description = "The length of each measurement.")
  private double seconds = 3;

  @Override
  public Integer call() throws IOException {
    String built = Command.of(Project.root().resolve("lab/fetch/last-release")).output(LIMIT);
    Path home = Path.of(built.substring(built.lastIndexOf('\n') + 1));
    List<Path> release =
        Stream.of(
                "striping/target/classes",
                "rdma-transport/target/classes",
                "cli/target/dependency/*",
                "lab/target/classes")
            .map(home::resolve)
            .collect(toList());
    List<Path> current = List.of(Project.cliJar());
    Path file = Project.newRunDirectory("verbs-cost").resolve("blocks");
    NullCard card = new NullCard(file, FILE_MEBIBYTES);
    Map<String, Command> contenders = new LinkedHashMap<>();
    contenders.put("Latest release", card.command(release, seconds, LINKS));
    contenders.put("This build", card.command(current, seconds, LINKS));
    contenders.put(
        "With `rdma.mapFrom=1m`", card.command(current, seconds, LINKS, "rdma.mapFrom=1m"));
    contenders.put(
        "The same, with the pages faulted in",
        card.command(current, seconds, LINKS, "rdma.mapFrom=1m").env("NULL_CARD_PINS", 1));
    contenders.put(
        "This build, 500 peers and blocks of 64 KiB",
        card.command(current, seconds, LINKS, "peers=500"));
    Map<String, List<Cost>> costs = new LinkedHashMap<>();
    try {
      for (int round = 0; round < rounds; round++) {
        contenders.forEach(
            (name, command) -> {
              Cost cost = NullCard.costIn(command.output(LIMIT));
              System.err.println(name + ": " + new Gson().toJson(cost));
              costs.computeIfAbsent(name, any -> new ArrayList<>()).add(cost);
            });
      }
    } finally {
      Files.delete(file);
    }
    print(costs);
    return 0;
  }

  private static void print(Map<String, List<Cost>> costs) {
    List<Cost> release = costs.values().iterator().next();
    System.out.println(
        "| Build | Fetching, CPU s per GiB | Serving, CPU s per GiB | Ceiling of one fetching thread, Gbit/s | Ceiling of one serving thread, Gbit/s |");
    System.out.println("|---|---|---|---|---|");
    costs.forEach(
        (name, runs) ->
            System.out.printf(
                Locale.ROOT,
                "| %s | %.4f (%.2f) | %.4f (%.2f) | %.0f | %.0f |%n",
                name,
                median(runs, Cost::fetching),
                median(runs, Cost::fetching) / median(release, Cost::fetching),
                median(runs, Cost::serving),
                median(runs, Cost::serving) / median(release, Cost::serving),
                median(runs, Cost::gbpsPerFetchingThread),
                median(runs, Cost::gbpsPerServingThread)));
  }

  private static double median(List<Cost> runs, ToDoubleFunction<Cost> figure) {
    return runs.stream().mapToDouble(figure).sorted().toArray()[runs.size() / 2];
  }
}
