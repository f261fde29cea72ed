package io.multirail.lab.net;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The regular layout: each worker has a NIC on every network, and the master on the first alone.
 * Names resolve to the first network, so that is where Spark's own traffic goes.
 */
public final class Fabric {
  /** A network for Spark's own traffic, apart from the rails. */
  public static final String MANAGEMENT = "mgmt";

  private static final int SLOW_MANAGEMENT_MBPS = 20;

  private final Lab lab;
  private final Host master;
  private final List<Host> workers = new ArrayList<>();
  private final List<String> railNames;

  private Fabric(Lab lab, int workerCount, int railCount) {
    this.lab = lab;
    railNames = IntStream.range(0, railCount).mapToObj(Fabric::railName).collect(toList());
    master = lab.addHost("master");
    for (int i = 1; i <= workerCount; i++) {
      workers.add(lab.addHost("worker" + i));
    }
  }

  private Fabric(
      Lab lab, int workerCount, int railCount, List<String> otherNetworks, boolean masterOnAll) {
    this(lab, workerCount, railCount);
    List<String> networks = new ArrayList<>(otherNetworks);
    networks.addAll(railNames);
    for (String network : networks) {
      Switch into = lab.addSwitch();
      workers.forEach(worker -> worker.plug(network, into));
      if (masterOnAll || network.equals(networks.get(0))) {
        master.plug(network, into);
      }
    }
  }

  /** Rails alone, all on one switch and in one subnet, with the kernel's default sysctls. */
  public static Fabric inOneSubnet(Lab lab, int workers, int rails) {
    Fabric fabric = new Fabric(lab, workers, rails);
    Switch into = lab.addSwitch();
    fabric.master.plug(railName(0), into);
    fabric.railNames.forEach(rail -> fabric.workers.forEach(worker -> worker.plug(rail, into)));
    return fabric;
  }

  /** The rails are the uplinks of {@link RoutedHosts}. A slow management NIC has an address. */
  public static Fabric routed(Lab lab, int workers, int rails) {
    Fabric fabric = new Fabric(lab, workers, rails);
    List<Host> all = new ArrayList<>(fabric.workers);
    all.add(fabric.master);
    RoutedHosts.connect(lab, all, fabric.railNames);
    Switch management = lab.addSwitch();
    all.forEach(host -> host.plug(MANAGEMENT, management).shape(SLOW_MANAGEMENT_MBPS));
    return fabric;
  }

  /** The same, where each flow is hashed onto one uplink, as a bond does. */
  public static Fabric hashed(Lab lab, int workers, int rails) {
    Fabric fabric = routed(lab, workers, rails);
    fabric.workers.forEach(
        worker -> worker.configure("sysctl -qw net.ipv4.fib_multipath_hash_policy=1"));
    return fabric;
  }

  /** Rails alone. Spark's own traffic shares the first, and no other link can carry a byte. */
  public static Fabric ofRails(Lab lab, int workers, int rails) {
    return new Fabric(lab, workers, rails, List.of(), false);
  }

  /** Rails alone, on which the master's host, where the driver runs, has its NICs too. */
  public static Fabric withDriverOnRails(Lab lab, int workers, int rails) {
    return new Fabric(lab, workers, rails, List.of(), true);
  }

  /**
   * With a {@link #MANAGEMENT} network too, so that faults on the rails leave Spark's RPC alone.
   */
  public static Fabric withManagement(Lab lab, int workers, int rails) {
    return new Fabric(lab, workers, rails, List.of(MANAGEMENT), false);
  }

  public static String railName(int index) {
    return "rail" + index;
  }

  public Lab lab() {
    return lab;
  }

  public Host master() {
    return master;
  }

  public List<Host> workers() {
    return List.copyOf(workers);
  }

  public List<String> railNames() {
    return List.copyOf(railNames);
  }

  /** Every worker's NIC on one network. */
  public List<Nic> nics(String network) {
    return workers.stream().map(worker -> worker.nic(network)).collect(toList());
  }

  /** Every worker's NIC on every rail. */
  public List<Nic> railNics() {
    return railNames.stream().flatMap(rail -> nics(rail).stream()).collect(toList());
  }

  /** Limits what workers send, with one speed in Mbit/s per rail. */
  public void shape(List<Integer> mbps) {
    for (int i = 0; i < mbps.size(); i++) {
      int speed = mbps.get(i);
      nics(railName(i)).forEach(nic -> nic.shape(speed));
    }
  }
}
