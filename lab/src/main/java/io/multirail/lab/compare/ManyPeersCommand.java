package io.multirail.lab.compare;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import io.multirail.lab.LabException;
import io.multirail.lab.Project;
import io.multirail.lab.net.Lab;
import io.multirail.lab.peers.Layout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Gives each block size a lab of its own, and reports the cells as they end. */
@Command(
    name = "many-peers",
    description = "Measures the engine against Spark's block client and server, with many peers.")
final class ManyPeersCommand implements Callable<Integer> {
  @Mixin private final PeerOptions options = new PeerOptions();

  @Option(names = "--jfr", description = "Keep flight recordings of the measured JVMs.")
  private boolean recordFlights;

  @Option(names = "--out", description = "The folder for many-peers.md and recordings.")
  private Path out = Project.root().resolve("lab/target/comparison");

  @Spec private CommandSpec spec = CommandSpec.create();

  private final List<Cell> cells = new ArrayList<>();
  private final Progress progress = new Progress();

  @Override
  public Integer call() throws IOException {
    if (!spec.parent().commandLine().getParseResult().matchedArgs().isEmpty()) {
      throw new LabException("many-peers runs alone, and takes its options after its name");
    }
    options.check();
    NavigableSet<Integer> peers = new TreeSet<>(options.peers);
    List<Layout> layouts =
        options.blockKib.stream()
            .distinct()
            .map(kib -> new Layout(peers.last(), kib))
            .collect(toList());
    Files.createDirectories(out);
    PeerJvms jvms = new PeerJvms(options);
    for (Layout layout : layouts) {
      try (Lab lab = new Lab("many-peers");
          PeerRounds rounds = new PeerRounds(lab, layout, jvms, options)) {
        progress.print("Blocks of " + layout.blockKib + " KiB; logs in " + lab.directory());
        for (int count : peers) {
          record(rounds.measure(count, recordFlights ? out.toAbsolutePath() : null));
        }
      }
    }
    System.out.println("\n" + report() + "\nThe table is in " + out);
    return cells.stream().anyMatch(Cell::hasFailures) ? 1 : 0;
  }

  /** Writes the file anew each time, so that an interrupted run keeps what it has measured. */
  private void record(Cell cell) throws IOException {
    cells.add(cell);
    (cell.rows() + cell.failureNotes())
        .lines()
        .filter(line -> !line.isEmpty())
        .forEach(progress::print);
    Files.writeString(out.resolve("many-peers.md"), report());
  }

  private String report() {
    return String.format(
        "Spark %s%s, Java %s, Linux %s, %d cores for all hosts together; `%s`.%n"
            + "Each peak of resident memory includes a heap of %d MiB.%n%n%s%s%s",
        options.sparkVersion,
        options.conf.isEmpty() ? "" : " with " + options.conf,
        System.getProperty("java.version"),
        System.getProperty("os.version"),
        Runtime.getRuntime().availableProcessors(),
        options,
        PeerJvms.HEAP_MIB,
        Cell.HEADER,
        cells.stream().map(Cell::rows).collect(joining()),
        cells.stream().map(Cell::failureNotes).collect(joining()));
  }
}
