package io.multirail.select;

import io.multirail.config.Assignment;
import io.multirail.config.Settings;
import io.multirail.host.MadeUpHost;
import io.multirail.rail.Rail;
import io.multirail.rail.RailState;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Short forms for tests of selection. */
final class Choices {
  private Choices() {}

  static Settings settings(String... lines) {
    return Settings.of(
        Stream.of(lines)
            .map(l -> l.split("=", 2))
            .map(p -> new Assignment(p[0], p[1], ""))
            .toList());
  }

  static LocalRails choose(MadeUpHost host, String... settings) {
    return LocalRails.choose(
        host.describe(), settings(settings), new ProcessFacts(0, Optional.empty(), false));
  }

  /** Such as "eth0 50%". */
  static List<String> shares(LocalRails choice) {
    return choice.verdicts.stream()
        .filter(verdict -> verdict.state == RailState.USED)
        .map(verdict -> verdict.name() + " " + Math.round(100 * verdict.expectedShare) + "%")
        .toList();
  }

  static List<String> standby(LocalRails choice) {
    return choice.verdicts.stream()
        .filter(v -> v.state == RailState.STANDBY)
        .map(Verdict::name)
        .toList();
  }

  static Verdict verdict(LocalRails choice, String name) {
    return choice.verdicts.stream().filter(v -> v.name().equals(name)).findFirst().orElseThrow();
  }

  static String why(LocalRails choice, String name) {
    return verdict(choice, name).reason.toString();
  }

  static Rail rail(LocalRails choice, String name) {
    return verdict(choice, name).rail().orElseThrow();
  }
}
