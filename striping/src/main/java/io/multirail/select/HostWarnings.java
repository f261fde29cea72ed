package io.multirail.select;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import io.multirail.config.Keys;
import io.multirail.config.RailPattern;
import io.multirail.config.Setting;
import io.multirail.config.Settings;
import io.multirail.rail.Rail;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What an operator should hear about a host's verdicts without asking. */
final class HostWarnings {
  private HostWarnings() {}

  /** Settings that miss their mark on this host. */
  static List<String> ofSettings(String host, List<Verdict> verdicts, Settings settings) {
    List<String> warnings = new ArrayList<>(settings.warnings());
    List<CandidatePort> ports = verdicts.stream().map(each -> each.port).collect(toList());
    for (Setting<List<RailPattern>> filter : List.of(Keys.INCLUDE, Keys.EXCLUDE)) {
      for (RailPattern pattern : settings.get(filter)) {
        if (ports.stream().noneMatch(port -> port.matches(pattern))) {
          warnings.add(filter + "=" + pattern + " matches nothing on " + host);
        }
      }
    }
    for (String name : settings.namedRails()) {
      if (ports.stream().flatMap(p -> p.names().stream()).noneMatch(name::equalsIgnoreCase)) {
        warnings.add("rail." + name + " names no port of " + host + ", so it has no effect there");
      }
    }
    List<Rail> rails = LocalRails.railsOf(verdicts);
    for (Map.Entry<String, String> pair : settings.get(Keys.PAIRS)) {
      if (rails.stream()
          .noneMatch(r -> r.answersTo(pair.getKey()) || r.answersTo(pair.getValue()))) {
        warnings.add("pairs=" + pair + " names no rail of " + host);
      }
    }
    return List.copyOf(warnings);
  }

  /** Ports that are wanted and cannot be used. */
  static List<String> ofPorts(String host, List<Verdict> verdicts) {
    List<String> warnings = new ArrayList<>();
    List<Rail> rails = LocalRails.railsOf(verdicts);
    verdicts.stream()
        .filter(Verdict::isFault)
        .collect(
            groupingBy(v -> v.reason.text(), LinkedHashMap::new, mapping(Verdict::name, toList())))
        .forEach((cause, names) -> warnings.add(fault(host, names, cause, rails)));
    if (rails.isEmpty()) {
      warnings.add(host + " has no usable rail; `multirail rails` gives each port's reason");
    }
    return List.copyOf(warnings);
  }

  /** One warning for each cause, however many ports it takes out. */
  private static String fault(String host, List<String> names, String cause, List<Rail> rails) {
    String consequence =
        LocalRails.includeWithout(names.get(0), rails)
            .map(line -> " The other rails carry on; " + line + " leaves it out for good.")
            .orElse(rails.isEmpty() ? "" : " TCP carries the data.");
    return String.format(
        "%s cannot use %s: %s.%s", host, String.join(", ", names), cause, consequence);
  }
}
