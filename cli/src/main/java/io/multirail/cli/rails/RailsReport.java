package io.multirail.cli.rails;

import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toList;

import io.multirail.cli.host.HostRails;
import io.multirail.cli.output.Output;
import io.multirail.config.RailProperty;
import io.multirail.rail.BandwidthSource;
import io.multirail.rail.Rail;
import io.multirail.rail.RailState;
import io.multirail.select.CandidatePort;
import io.multirail.select.Verdict;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Every port of a host and what becomes of it. The fields are the JSON members. */
public final class RailsReport {
  final String host;
  final List<Row> ports;
  final List<String> warnings;

  public RailsReport(HostRails subject) {
    host = subject.name();
    ports =
        subject.choice.verdicts.stream()
            .sorted(Comparator.comparing(each -> each.state))
            .map(Row::new)
            .collect(toList());
    warnings = subject.choice.warnings();
  }

  public void print(Output out) {
    out.table("PORT|KIND|ADDRESS|MBIT/S|NUMA|EXCLUSIVITY|SHARE|STATE|WHY", ports, Row::cells);
    List<String> stated =
        ports.stream().flatMap(Row::statedValues).collect(toCollection(ArrayList::new));
    ports.stream()
        .filter(row -> !row.otherAddresses.isEmpty())
        .forEach(
            row ->
                stated.add(row.name + " also listens on " + String.join(", ", row.otherAddresses)));
    if (!stated.isEmpty()) {
      out.line("");
      stated.forEach(out::line);
    }
    if (!warnings.isEmpty()) {
      out.line("");
      warnings.forEach(warning -> out.line("Warning: " + warning));
    }
  }

  static final class Row {
    final String name;
    final @Nullable String kind;
    final String state;
    final String reason;
    final String remedy;
    final @Nullable String address;
    final @Nullable String interfaceName;
    final int bandwidthMbps;
    final String bandwidthSource;
    final int exclusivity;
    final String exclusivitySource;
    final int latencyMicros;
    final String latencySource;
    final @Nullable Integer numaNode;
    final @Nullable Integer mtu;
    final @Nullable Integer links;
    final double expectedShare;
    final int maxRateMbps;
    final List<String> otherAddresses;
    private final transient Verdict verdict;

    Row(Verdict verdict) {
      this.verdict = verdict;
      CandidatePort port = verdict.port;
      Optional<Rail> rail = verdict.rail();
      name = verdict.name();
      kind = port.kind().map(String::valueOf).orElse(null);
      state = verdict.state.toString();
      reason = verdict.reason.text();
      remedy = verdict.reason.remedy;
      address = port.address().map(String::valueOf).orElse(null);
      interfaceName = rail.map(each -> each.interfaceName).orElse(null);
      bandwidthMbps = port.bandwidthMbps();
      bandwidthSource =
          port.bandwidthSource() == BandwidthSource.STATED
              ? port.setting(RailProperty.BANDWIDTH).source
              : port.bandwidthSource().toString();
      exclusivity = port.setting(RailProperty.EXCLUSIVITY).value;
      exclusivitySource = port.setting(RailProperty.EXCLUSIVITY).source;
      latencyMicros =
          rail.map(each -> each.latencyMicros).orElse(port.setting(RailProperty.LATENCY).value);
      latencySource = port.setting(RailProperty.LATENCY).source;
      numaNode = port.numaNode().stream().boxed().findFirst().orElse(null);
      mtu = rail.map(each -> each.mtu).orElse(null);
      links = rail.map(each -> each.links).orElse(null);
      expectedShare = verdict.expectedShare;
      maxRateMbps = port.setting(RailProperty.MAX_RATE).value;
      otherAddresses =
          rail.stream()
              .flatMap(open -> open.atEachAddress().stream().skip(1))
              .map(alternate -> alternate.subnet.toString())
              .collect(toList());
    }

    List<String> cells() {
      CandidatePort port = verdict.port;
      boolean idle = verdict.state == RailState.IDLE;
      boolean ranked = port.setting(RailProperty.EXCLUSIVITY).stated;
      return List.of(
          name,
          Objects.toString(kind, "-"),
          Objects.toString(address, "-"),
          idle && port.bandwidthSource() == BandwidthSource.ASSUMED
              ? "-"
              : bandwidthMbps + " " + port.bandwidthSource(),
          Objects.toString(numaNode, "-"),
          kind == null ? "-" : exclusivity + (ranked ? " stated" : " default"),
          idle ? "-" : Output.percent(expectedShare),
          state,
          verdict.reason.toString());
    }

    Stream<String> statedValues() {
      return Stream.of(RailProperty.values())
          .filter(property -> verdict.rail().isPresent() && verdict.port.setting(property).stated)
          .map(p -> name + " has its " + p + " from " + verdict.port.setting(p).source);
    }
  }
}
