package io.multirail.cli.serve;

import io.multirail.cli.host.HostRails;
import io.multirail.cli.host.SettingsOptions;
import io.multirail.cli.host.TestData;
import io.multirail.cli.output.Output;
import io.multirail.cli.peers.PeerAddress;
import io.multirail.cli.rails.RailsReport;
import io.multirail.engine.Engine;
import io.multirail.locate.AdvertisementPort;
import io.multirail.wire.Advertisement;
import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.LinkedBlockingQueue;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "serve", description = "Give test data to doctor and bench, until stopped.")
public final class ServeCommand implements Callable<Integer> {
  @Mixin private SettingsOptions settings = new SettingsOptions();
  @Mixin private Output out = new Output();

  @Option(
      names = {"-p", "--port"},
      paramLabel = "PORT",
      description = "Where peers ask for the rails; 0 for any. Default: ${DEFAULT-VALUE}.")
  private int port = PeerAddress.DEFAULT_PORT;

  @Option(
      names = "--bind",
      paramLabel = "ADDRESS",
      description =
          "Open that port on this address. Default: on each rail's, and on that of the host's name.")
  private List<InetAddress> bind = new ArrayList<>();

  @Override
  public Integer call() throws IOException {
    HostRails host = HostRails.listening(settings);
    try (Engine engine = host.followingEngine(settings).source(new TestData()).start()) {
      if (engine.advertisement().rails().isEmpty()) {
        host.choice.warnings().forEach(warning -> out.progress("Warning: " + warning));
        throw new IOException("there is no rail to serve on");
      }
      Advertisement atStart = engine.advertisement();
      // A further address may refuse the port, which is worth a warning and no more.
      Set<InetAddress> addresses = addressesFor(atStart, 1);
      try (SharedPort shared =
          SharedPort.open(addresses, port, where -> AdvertisementPort.of(where, engine))) {
        shared.moveTo(allAddressesFor(atStart, host));
        List<String> names = new ArrayList<>();
        for (InetAddress address : shared.addresses()) {
          String text = address.getHostAddress();
          names.add(
              (address instanceof Inet6Address ? "[" + text + "]" : text) + ":" + shared.number());
        }
        announce(new RailsReport(host), names);
        BlockingQueue<Advertisement> changes = new LinkedBlockingQueue<>();
        engine.followRails(changes::add);
        Set<String> known = namesOf(atStart);
        while (true) {
          Advertisement rails = changes.take();
          shared
              .moveTo(allAddressesFor(rails, host))
              .forEach(why -> out.progress("Warning: " + why));
          if (!known.equals(namesOf(rails))) {
            known = namesOf(rails);
            out.progress("The rails are now: " + String.join(", ", known));
          }
        }
      }
    } catch (InterruptedException stopped) {
      out.progress("Stopped.");
    }
    return 0;
  }

  private Set<InetAddress> addressesFor(Advertisement open, int mostForEachRail) {
    Set<InetAddress> addresses = new LinkedHashSet<>(bind);
    if (bind.isEmpty()) {
      open.rails().stream()
          .flatMap(
              rail ->
                  rail.atEachAddress().stream()
                      .filter(each -> each.standsFor().isEmpty())
                      .limit(mostForEachRail))
          .forEach(rail -> addresses.add(rail.address()));
    }
    return addresses;
  }

  /** Peers know the host by its name, even if the NIC of that name is no rail. */
  private Set<InetAddress> allAddressesFor(Advertisement open, HostRails host) {
    Set<InetAddress> addresses = addressesFor(open, Integer.MAX_VALUE);
    if (bind.isEmpty() && !addresses.stream().allMatch(InetAddress::isLoopbackAddress)) {
      settings.ownAddress().filter(host.description::hasAddress).ifPresent(addresses::add);
    }
    return addresses;
  }

  private static Set<String> namesOf(Advertisement open) {
    Set<String> names = new LinkedHashSet<>();
    open.rails().forEach(rail -> names.add(rail.name + " " + rail.subnet));
    return names;
  }

  private void announce(RailsReport rails, List<String> addresses) {
    out.print(
        Map.of("addresses", addresses, "rails", rails),
        () -> {
          rails.print(out);
          out.line("");
          out.line("Serving test data at " + String.join(" and ", addresses) + " until Ctrl-C.");
          out.line("On another host: multirail doctor " + addresses.get(0) + ", or bench.");
        });
  }
}
