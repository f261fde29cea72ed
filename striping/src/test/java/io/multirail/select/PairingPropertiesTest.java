package io.multirail.select;

import static io.multirail.select.Choices.rail;
import static io.multirail.select.Choices.settings;
import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.config.Settings;
import io.multirail.rail.BandwidthSource;
import io.multirail.rail.Cidr;
import io.multirail.rail.Rail;
import io.multirail.rail.RailKind;
import io.multirail.rail.RailPair;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Random hosts, whose paths fail one after another until none is left. */
class PairingPropertiesTest {
  private static final Settings DEFAULTS = settings();

  @Property(seed = "1", tries = 150)
  void everySelectionIsSoundAndAFailureDisplacesNoActivePath(@ForAll long seed) {
    Random random = new Random(seed);
    List<Rail> here = host(random, 1);
    List<Rail> there = random.nextInt(5) == 0 ? here : host(random, 2);
    Set<RailPair> failed = new LinkedHashSet<>();
    PathSelection now = PathSelector.select(here, there, DEFAULTS, failed);

    while (!now.active.isEmpty()) {
      assertSound(now, here, failed);
      List<RailPair> before = now.active;
      List<RailPair> offered = offered(now);
      RailPair victim = offered.get(random.nextInt(offered.size()));
      failed.add(victim);
      now = PathSelector.select(here, there, DEFAULTS, failed);
      // A path may give way to a better one that the failure made room for, and then stands by.
      assertThat(offered(now)).containsAll(before.stream().filter(p -> !p.equals(victim)).toList());
    }

    // It gives up only once every pair that could work has been tried.
    for (Rail near : here) {
      for (Rail far : there) {
        assertThat(failed.contains(new RailPair(near, far))).isEqualTo(near.kind == far.kind);
      }
    }
  }

  private static void assertSound(PathSelection selection, List<Rail> here, Set<RailPair> failed) {
    List<RailPair> active = selection.active;
    int tier = active.get(0).exclusivity();
    assertThat(offered(selection)).doesNotHaveDuplicates().noneMatch(failed::contains);
    assertThat(active).allMatch(pair -> pair.exclusivity() == tier);
    assertThat(active.stream().map(pair -> pair.local.port)).doesNotHaveDuplicates();
    assertThat(active.stream().map(pair -> pair.remote.port)).doesNotHaveDuplicates();
    assertThat(offered(selection).stream().map(pair -> -pair.exclusivity())).isSorted();
    assertThat(active.stream().mapToDouble(selection::expectedShare).sum()).isBetween(0.999, 1.001);

    Set<Rail> accountedFor = new HashSet<>(selection.leftOut.keySet());
    offered(selection).forEach(pair -> accountedFor.add(pair.local));
    assertThat(accountedFor).containsExactlyInAnyOrderElementsOf(here);
  }

  private static List<RailPair> offered(PathSelection selection) {
    return Stream.concat(selection.active.stream(), selection.standby().stream()).toList();
  }

  private static List<Rail> host(Random random, int number) {
    List<Rail> rails = new ArrayList<>();
    for (int port = random.nextInt(4); port >= 0; port--) {
      String address = "10." + random.nextInt(3) + "." + number + "." + port + "/16";
      int mbps = List.of(1000, 10_000, 100_000).get(random.nextInt(3));
      RailKind verbs = List.of(RailKind.values()).get(random.nextInt(4));
      for (RailKind kind : new LinkedHashSet<>(List.of(verbs, RailKind.TCP))) {
        Rail.Builder rail =
            Rail.builder(kind + "" + port, kind, Cidr.parse(address))
                .port("port" + port)
                .bandwidth(mbps, BandwidthSource.DETECTED);
        rails.add(
            (random.nextInt(4) == 0
                    ? rail.exclusivity(random.nextBoolean() ? 512 : 1024, true)
                    : rail)
                .build());
      }
    }
    return rails;
  }
}
