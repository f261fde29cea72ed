package io.multirail.lab.hadoop;

import static java.util.stream.Collectors.toList;

import io.multirail.lab.LabException;
import io.multirail.lab.net.Fabric;
import io.multirail.lab.net.Lab;
import io.multirail.lab.net.Traffic;
import java.util.List;
import java.util.Objects;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Times the copy of one Tez sort over HTTP and over rails, in the same session. */
@Command(name = "tez", description = "Measures the copy against stock Tez's.")
public final class TezCommand implements Runnable {
  @Option(names = "--mb", description = "Megabytes to sort.")
  private int megabytes = 400;

  @Option(names = "--producers", description = "Their tasks.")
  private int producers = 6;

  @Option(names = "--rails", split = ",", paramLabel = "MBPS", description = "Each rail's Mbit/s.")
  private List<Integer> railMbps = List.of(100, 100);

  @Override
  public void run() {
    if (megabytes < 1 || producers < 1 || railMbps.stream().anyMatch(mbps -> mbps < 1)) {
      throw new LabException("--mb, --producers and each of --rails must be at least 1");
    }
    try (Lab lab = new Lab("tez")) {
      System.out.printf(
          "%d MB from %d producers, rails of %s Mbit/s; logs in %s%n",
          megabytes, producers, railMbps, lab.directory());
      Fabric fabric = Fabric.ofRails(lab, 2, railMbps.size());
      fabric.shape(railMbps);
      // So that each contender's consumer starts cold.
      Site site =
          TezSession.install(Deployments.site()).set("tez.am.container.reuse.enabled", false);
      TezSession session = new TezSession(Deployments.mapsApartFromReducer(fabric, site));
      double stock = copySeconds("stock", session, fabric, "sort", megabytes, producers);
      double multirail =
          copySeconds(
              "multirail",
              session,
              fabric,
              "sort",
              megabytes,
              producers,
              TezSession.HOOK,
              TezSession.RAILS_ONLY);
      System.out.printf("The copy is %.2f times as fast as stock%n", stock / multirail);
    }
  }

  private static double copySeconds(String name, TezSession session, Fabric fabric, Object... job) {
    Traffic sent =
        Traffic.sentBy(
            fabric.railNames().stream().map(fabric.workers().get(0)::nic).collect(toList()));
    double seconds = Objects.requireNonNull(session.run(job).get("SHUFFLE_PHASE_TIME")) / 1000.0;
    System.out.printf("%-9s copied in %5.1f s, valid, sent %s%n", name, seconds, sent);
    return seconds;
  }
}
