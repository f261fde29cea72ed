package io.multirail.lab.compare;

import io.multirail.lab.Project;
import io.multirail.lab.cluster.SparkOptions;
import io.multirail.lab.net.Lab;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Stock Spark and the plugin take turns, read by read, each on a slow disk of its own. */
@Command(name = "cold-disk", description = "Times shuffle reads from a throttled disk.")
final class ColdDiskCommand implements Callable<Integer> {
  private static final String HEADINGS =
      "| Read | Seconds, stock and Multirail | Disk reads per block | Disk bytes per byte | Times stock | Target |\n|---|--:|--:|--:|--:|---|\n";

  @Parameters(paramLabel = "READ", description = "Any of: ${COMPLETION-CANDIDATES}.")
  private List<ColdRead> reads = List.of(ColdRead.values());

  @Option(names = "--service", description = "A shuffle service gives out the blocks.")
  private boolean byService;

  @Option(names = "--seed", description = "Of the reducers' order.")
  private long seed = 1;

  @Option(names = "--out", description = "The folder for cold-disk.md.")
  private Path out = Project.root().resolve("lab/target/comparison");

  @Mixin private final SparkOptions spark = new SparkOptions();

  @Override
  public Integer call() throws IOException {
    Progress progress = new Progress();
    StringBuilder table =
        new StringBuilder(spark + (byService ? ", through the service" : "") + ".\n\n" + HEADINGS);
    try (Lab one = new Lab("cold-disk");
        Lab other = new Lab("cold-disk")) {
      ColdBed stock = new ColdBed(one, Contender.STOCK, byService, reads, spark);
      ColdBed plugin = new ColdBed(other, Contender.MULTIRAIL, byService, reads, spark);
      for (ColdRead read : reads) {
        String row = row(read, stock.read(read, seed), plugin.read(read, seed));
        progress.print(row);
        table.append(row).append('\n');
      }
    }
    Files.writeString(Files.createDirectories(out).resolve("cold-disk.md"), table);
    System.out.println("\n" + table + "\nThe table is in " + out);
    return 0;
  }

  private static String row(ColdRead read, ColdBed.Outcome stock, ColdBed.Outcome plugin) {
    double ratio = stock.seconds / plugin.seconds;
    return String.format(
        Locale.ROOT,
        "| %s | %.1f, %.1f | %.2f, %.2f | %.2f, %.2f | %.2f | %.2f, %s |",
        read,
        stock.seconds,
        plugin.seconds,
        stock.readsPerBlock,
        plugin.readsPerBlock,
        stock.bytesPerByte,
        plugin.bytesPerByte,
        ratio,
        read.target,
        ratio >= read.target ? "met" : "**missed**");
  }
}
