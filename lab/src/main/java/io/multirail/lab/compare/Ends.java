package io.multirail.lab.compare;

import static java.util.stream.Collectors.toList;

import io.multirail.lab.Command;
import io.multirail.lab.LabException;
import io.multirail.lab.Running;
import io.multirail.lab.compare.Sample.Figure;
import io.multirail.lab.net.Fabric;
import io.multirail.lab.net.Host;
import io.multirail.lab.net.Lab;
import io.multirail.lab.net.Traffic;
import io.multirail.lab.peers.FetchingMain;
import io.multirail.lab.peers.Layout;
import io.multirail.lab.peers.Service;
import io.multirail.lab.peers.ServingMain;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** One contender's fetching JVM and serving JVM. After a {@link LabException} it must be closed. */
final class Ends implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(90);

  private final Fabric fabric;
  private final Contender contender;
  private final Host fetchingHost;
  private final Host servingHost;
  private final Deque<Runnable> cleanUps = new ArrayDeque<>();
  private final Running fetching;
  private final Running serving;

  Ends(Fabric fabric, Contender contender, PeerJvms jvms, Layout layout, Path files, int tasks) {
    this.fabric = fabric;
    this.contender = contender;
    // Hosts of its own, so that the kernel's counters hold nothing of the other contender's.
    int firstHost = contender.isPlugin() ? 2 : 0;
    fetchingHost = fabric.workers().get(firstHost);
    servingHost = fabric.workers().get(firstHost + 1);
    String address = servingHost.nic(Fabric.railName(0)).address();
    servingHost.configure("ip route replace local " + Service.PEER_SUBNET + " dev lo");
    fetchingHost.configure("ip route replace " + Service.PEER_SUBNET + " via " + address);
    try {
      serving =
          start(
              "serving",
              jvms.command(servingHost, ServingMain.class, layout)
                  .args(files, contender.isPlugin()));
      serving.awaitLine(ServingMain.READY::equals, PATIENCE);
      fetching =
          start(
              "fetching",
              jvms.command(fetchingHost, FetchingMain.class, layout)
                  .args(address, contender.isPlugin(), tasks));
    } catch (LabException e) {
      close();
      throw e;
    }
  }

  /** Two hosts for each contender, on two unshaped rails. */
  static Fabric fabric(Lab lab) {
    return Fabric.ofRails(lab, 4, 2);
  }

  /** The fetching one, then the serving one. */
  List<ProcessHandle> jvms() {
    return List.of(fetching.child(), serving.child());
  }

  /** Unmeasured load, in which every task thread visits every peer at least once. */
  void warm(int peers, Duration time) {
    run(peers, time, true);
  }

  Slot measure(int peers, Duration length) {
    ProcessHandle fetcher = fetching.child();
    ProcessHandle server = serving.child();
    Traffic received =
        Traffic.receivedBy(fabric.railNames().stream().map(fetchingHost::nic).collect(toList()));
    long dialsBefore = Proc.dials(fetcher);
    Meter fetchingMeter = new Meter(fabric, List.of(fetcher));
    Meter servingMeter = new Meter(fabric, List.of(server));
    String[] answer = run(peers, length, false);
    long bytes = Long.parseLong(answer[1]);
    Duration time = Duration.ofNanos(Long.parseLong(answer[2]));
    Slot slot =
        new Slot(
            withPeak(fetchingMeter.sample(bytes, time, 1), fetcher),
            withPeak(servingMeter.sample(bytes, time, 1), server),
            Proc.dials(fetcher) - dialsBefore);
    if (bytes == 0 || received.bytes() < bytes) {
      throw new LabException(bytes + " bytes were read, and the rails carried " + received);
    }
    return slot;
  }

  /** Throws if the engine's bytes came through Spark's own server, which listens beside it. */
  void checkRoute() {
    long stockBytes = contender.isPlugin() ? servingHost.bytesSentFromPort(Service.STOCK_PORT) : 0;
    if (stockBytes > 0) {
      throw new LabException(stockBytes + " bytes went through Spark's own transfer");
    }
  }

  @Override
  public void close() {
    while (!cleanUps.isEmpty()) {
      cleanUps.pop().run();
    }
  }

  private String[] run(int peers, Duration time, boolean whole) {
    fetching.send(peers + " " + time.toNanos() + " " + whole);
    String answer =
        fetching.awaitLine(
            line -> line.startsWith(FetchingMain.DONE) || line.startsWith(FetchingMain.FAILED),
            time.plus(PATIENCE));
    if (answer.startsWith(FetchingMain.FAILED)) {
      throw new LabException(answer.substring(FetchingMain.FAILED.length()));
    }
    return answer.split(" ", -1);
  }

  private Running start(String role, Command command) {
    Running jvm = command.start();
    cleanUps.push(
        () -> {
          jvm.close();
          String name = contender + "-" + role + "-" + jvm.handle().pid() + ".log";
          fabric.lab().save(name, jvm.output());
        });
    return jvm;
  }

  private static Sample withPeak(Sample sample, ProcessHandle jvm) {
    return sample.with(Figure.PEAK_RESIDENT_MIB, Proc.peakResidentMib(jvm));
  }
}
