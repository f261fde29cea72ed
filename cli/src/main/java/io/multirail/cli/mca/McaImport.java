package io.multirail.cli.mca;

import static java.util.stream.Collectors.joining;

import io.multirail.config.Assignment;
import io.multirail.config.Keys;
import io.multirail.config.Settings;
import io.multirail.config.SettingsException;
import io.multirail.config.Values;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Open MPI's parameters as settings. The fields that are not transient are the JSON members. */
final class McaImport {
  private static final List<String> RDMA_KINDS = List.of("ib", "roce", "iwarp");
  private static final Set<String> ON_HOST_BTLS = Set.of("self", "sm", "vader", "smcuda");
  private static final Set<String> PMLS_WITHOUT_BTLS = Set.of("ucx", "cm", "yalla");
  private static final Pattern BTL_PARAMETER = Pattern.compile("btl_(tcp|openib)_(.+)");
  private static final Pattern OF_ONE_RAIL =
      Pattern.compile("(bandwidth|latency)_([^:]+(?::\\d+)?)");

  /** Matches each {@code device:port}, and no interface. */
  private static final String EVERY_RDMA_PORT = "*:*";

  final Map<String, String> settings = new TreeMap<>();
  final List<String> notes = new ArrayList<>();
  final List<Skipped> notCarriedOver = new ArrayList<>();

  private final transient Map<String, Assignment> parameters = new LinkedHashMap<>();
  private final transient Set<String> btls = new LinkedHashSet<>(List.of("openib", "tcp"));
  private final transient Set<String> btlsWithInclude = new LinkedHashSet<>();

  /** The last of a name wins. A value that is wrong for its setting is an error, with its place. */
  McaImport(List<Assignment> given) {
    given.forEach(each -> parameters.put(each.key.toLowerCase(Locale.ROOT), each));
    Assignment btl = parameters.remove("btl");
    Optional<String> bypass = layerWithoutBtls();
    if (btl != null && bypass.isPresent()) {
      skip(
          btl,
          "with pml = "
              + bypass.get()
              + " the BTLs carry no messages, so every kind stays allowed");
    } else if (btl != null) {
      chooseBtls(btl);
    }
    btls.forEach(this::preferInclude);
    parameters.forEach(
        (name, parameter) -> {
          try {
            convert(name, parameter);
          } catch (IllegalArgumentException e) {
            throw new SettingsException(describe(parameter) + ": " + e.getMessage());
          }
        });
    reconcileIncludes();
  }

  /** UCX and the MTLs drive the cards themselves. Their users switch openib off, and not RDMA. */
  private Optional<String> layerWithoutBtls() {
    return Optional.ofNullable(parameters.get("pml"))
        .map(pml -> pml.value.toLowerCase(Locale.ROOT))
        .filter(pml -> !pml.startsWith("^"))
        .filter(pml -> Values.list(pml).stream().anyMatch(PMLS_WITHOUT_BTLS::contains));
  }

  /** Open MPI never applies both of a BTL's lists. */
  private void preferInclude(String btl) {
    Assignment include = parameters.get("btl_" + btl + "_if_include");
    Assignment exclude = parameters.get("btl_" + btl + "_if_exclude");
    if (include != null && exclude != null && !include.value.isEmpty()) {
      parameters.remove("btl_" + btl + "_if_exclude");
      skip(exclude, "Open MPI does not apply it beside btl_" + btl + "_if_include");
    }
  }

  private void chooseBtls(Assignment btl) {
    String value = btl.value.toLowerCase(Locale.ROOT);
    if (value.lastIndexOf('^') > 0) {
      throw new SettingsException(describe(btl) + ": one ^ at the start negates the whole list");
    }
    boolean negated = value.startsWith("^");
    List<String> named = Values.list(value.replace("^", ""));
    if (!named.isEmpty()) {
      btls.removeIf(name -> named.contains(name) == negated);
    }
    if (btls.isEmpty()) {
      skip(btl, "it leaves neither openib nor tcp");
      btls.addAll(List.of("openib", "tcp"));
      return;
    }
    set("kinds", btls.stream().flatMap(McaImport::kindsOf).collect(joining(",")));
    if (!btls.contains("openib")) {
      note(
          "btl leaves out openib, so kinds switches RDMA off. If Open MPI runs on UCX there, as it"
              + " does by default where UCX is installed, leave the kinds line out.");
    }
    for (String name : named) {
      if (!negated && !btls.contains(name) && !ON_HOST_BTLS.contains(name)) {
        skip(btl, "no kind of rail stands for " + name);
      }
    }
  }

  private void convert(String name, Assignment parameter) {
    Matcher parts = BTL_PARAMETER.matcher(name);
    if (!parts.matches()) {
      skip(parameter, "not a parameter of the tcp or openib BTL");
    } else if (!btls.contains(parts.group(1))) {
      skip(parameter, "btl leaves out " + parts.group(1));
    } else if (parameter.value.isEmpty()) {
      skip(parameter, "it has no value");
    } else {
      convert(parts.group(1), parts.group(2), parameter);
    }
  }

  private void convert(String btl, String what, Assignment parameter) {
    String value = parameter.value;
    Matcher ofOneRail = OF_ONE_RAIL.matcher(what);
    if (Set.of("exclusivity", "bandwidth", "latency").contains(what)) {
      kindsOf(btl).forEach(kind -> set(kind + "." + what, value));
    } else if (ofOneRail.matches()) {
      set("rail." + ofOneRail.group(2) + "." + ofOneRail.group(1), value);
    } else if (what.equals("if_include") || what.equals("ipaddr_include")) {
      btlsWithInclude.add(btl);
      extend("include", Values.list(value));
    } else if (what.equals("if_exclude") || what.equals("ipaddr_exclude")) {
      exclude(btl, parameter);
    } else if (what.equals("links") && btl.equals("tcp")) {
      set("tcp.links", value);
    } else if (what.equals("eager_limit")) {
      setSmaller("eagerLimit", value);
    } else if (what.equals("max_send_size")) {
      setSmaller("sliceSize", value);
      note("A sliceSize far below the default of " + Keys.SLICE_SIZE.defaultText + " costs speed.");
    } else if (what.equals("ignore_locality")) {
      set("locality", Values.bool(value) ? "ignore" : "nearest");
    } else if (what.equals("port_min_v4") || what.equals("port_range_v4")) {
      portRange();
    } else {
      skip(parameter, "no setting corresponds to it");
    }
  }

  private void exclude(String btl, Assignment parameter) {
    List<String> ports = new ArrayList<>();
    boolean hitsVerbs = btl.equals("tcp") && btls.contains("openib");
    for (String port : Values.list(parameter.value)) {
      if (hitsVerbs && port.toLowerCase(Locale.ROOT).startsWith("ib")) {
        skip(parameter, "excluding " + port + " would stop verbs on that port too");
      } else if (btl.equals("tcp") && port.matches("[a-zA-Z][^/*]*")) {
        ports.add(port + "*");
        note("btl_tcp_if_exclude matches the start of a name, hence each * in exclude.");
      } else {
        ports.add(port);
      }
    }
    extend("exclude", ports);
    if (btls.size() > 1 && !ports.isEmpty()) {
      note("exclude takes a port away from both verbs and TCP.");
    }
  }

  /** Open MPI filters each BTL by itself, and {@code include} all of them at once. */
  private void reconcileIncludes() {
    if (btls.size() == 1 || btlsWithInclude.size() != 1) {
      return;
    }
    if (btlsWithInclude.contains("tcp")) {
      extend("include", List.of(EVERY_RDMA_PORT));
      note(
          EVERY_RDMA_PORT
              + " in include keeps the RDMA ports, which btl_tcp_if_include left alone.");
    } else {
      note("include holds for TCP too: add the interfaces that should stand by.");
    }
  }

  private void portRange() {
    Assignment min = parameters.get("btl_tcp_port_min_v4");
    Assignment count = parameters.get("btl_tcp_port_range_v4");
    int first = min == null ? 1024 : Values.integer(1, 65_535).apply(min.value);
    int ports = count == null ? 65_535 : Values.integer(1, 65_535).apply(count.value);
    set("portRange", first + "-" + Math.min(65_535, first + ports - 1));
  }

  private void setSmaller(String key, String value) {
    String earlier = settings.get(key);
    set(key, value);
    if (earlier != null) {
      settings.put(key, bytes(earlier) < bytes(value) ? earlier : value);
      note(key + " is one setting for all rails, and got the smaller of the two values.");
    }
  }

  private static long bytes(String size) {
    return Values.bytes("0", "1g").apply(size);
  }

  private void extend(String key, List<String> items) {
    Set<String> all = new LinkedHashSet<>(Values.list(settings.getOrDefault(key, "")));
    all.addAll(items);
    if (!all.isEmpty()) {
      set(key, String.join(",", all));
    }
  }

  private void set(String key, String value) {
    settings.putAll(Settings.of(Map.of(key, value)).stated());
  }

  private void note(String text) {
    if (!notes.contains(text)) {
      notes.add(text);
    }
  }

  private void skip(Assignment parameter, String why) {
    notCarriedOver.add(new Skipped(parameter, why));
  }

  private static Stream<String> kindsOf(String btl) {
    return btl.equals("tcp") ? Stream.of("tcp") : RDMA_KINDS.stream();
  }

  private static String describe(Assignment parameter) {
    return parameter.place + ": " + parameter.key;
  }

  static final class Skipped {
    final String name;
    final String value;
    final String reason;

    Skipped(Assignment parameter, String reason) {
      this.name = parameter.key.toLowerCase(Locale.ROOT);
      this.value = parameter.value;
      this.reason = reason;
    }
  }
}
