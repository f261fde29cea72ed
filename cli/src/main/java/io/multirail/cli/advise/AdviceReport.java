package io.multirail.cli.advise;

import com.google.gson.JsonObject;
import io.multirail.cli.output.Output;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The applications, by what more bandwidth would save. The fields are the JSON members. */
final class AdviceReport {
  /** A smaller part of an application's time is lost in the noise between two runs. */
  private static final double WORTHWHILE = 0.05;

  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss z", Locale.ROOT)
          .withZone(ZoneId.systemDefault());

  final int formatVersion = 1;
  final List<Advice> applications = new ArrayList<>();

  /** By file, why it could not be read. */
  final Map<String, String> skipped = new LinkedHashMap<>();

  /** Of all that were read, not only those listed. */
  int applicationCount;

  int worthwhileCount;
  int writerWorthwhileCount;
  int damagedCount;

  void add(Advice advice, int mostKept) {
    applicationCount++;
    worthwhileCount += isWorthwhile(advice) ? 1 : 0;
    writerWorthwhileCount +=
        advice.secondsSavedByWriter > WORTHWHILE * advice.activeSeconds() ? 1 : 0;
    damagedCount += advice.damage.isEmpty() ? 0 : 1;
    applications.add(advice);
    applications.sort(Comparator.comparingDouble(each -> -each.secondsSavedOnFourWires));
    if (applications.size() > mostKept) {
      applications.remove(mostKept);
    }
  }

  void print(Output out) {
    printVerdict(out);
    out.line("");
    out.table(
        "APPLICATION|NAME|SECONDS|ON 2 WIRES|ON 4 WIRES|FETCHED", applications, AdviceReport::row);
    for (Advice advice : applications) {
      if (applications.size() == 1
          || isWorthwhile(advice)
          || !advice.transfer.isEmpty()
          || !advice.damage.isEmpty()
          || !advice.conditions.isEmpty()) {
        out.line("");
        explain(advice, out);
      }
    }
    if (!skipped.isEmpty()) {
      out.line("");
      skipped.forEach((file, why) -> out.line("Skipped " + file + ": " + why + "."));
    }
  }

  private void printVerdict(Output out) {
    String ofAll = " of " + applicationCount + " applications";
    if (worthwhileCount == 0) {
      out.line(
          "More bandwidth would gain nothing here: four times as much would save under 5% of each application's time.");
    } else {
      out.line(worthwhileCount + ofAll + " would gain 5% or more from four times the bandwidth.");
      out.line(
          "That holds if the waits were the network's. If MBIT/S is far below a host's NIC they were the disks'; --wire-mbps allows for that.");
    }
    if (writerWorthwhileCount > 0) {
      out.line(writerWorthwhileCount + ofAll + " would gain 5% or more from the lean writer.");
    }
    if (damagedCount + skipped.size() > 0) {
      out.line(
          "This lacks some input. Logs that are incomplete: "
              + damagedCount
              + ". Files skipped: "
              + skipped.size()
              + ".");
    }
  }

  private static void explain(Advice advice, Output out) {
    out.line(idOf(advice) + " (" + advice.name + ")" + (advice.finished ? "" : ", unfinished"));
    if (!advice.damage.isEmpty()) {
      out.line("Warning: " + advice.damage + ".");
    }
    advice.conditions.forEach(condition -> out.line("Note: " + condition + "."));
    if (advice.idleSeconds > 0) {
      out.line("It also lay idle for " + seconds(advice.idleSeconds) + " s, which are left out.");
    }
    boolean withRails = !advice.transfer.isEmpty();
    if (withRails) {
      out.line("Shuffle transfer: " + advice.transfer);
      out.line("In all: " + split(advice.bytesByRail, advice.fallbackBytes));
    }
    if (advice.stages.isEmpty()) {
      out.line("No stage fetched shuffle blocks from another host.");
    } else {
      out.table(
          "STAGE|SECONDS|WAITING|MBIT/S|SAVED ON 2|SAVED ON 4|FETCHED|"
              + (withRails ? "OVER" : "NAME"),
          advice.stages,
          stage -> row(stage, withRails));
    }
    advice.otherGains.forEach(gain -> out.line(gain + "."));
    if (!advice.incidents.isEmpty()) {
      out.table("START|END|HOST|RAIL|WHAT WENT WRONG", advice.incidents, AdviceReport::row);
    } else if (withRails) {
      out.line("Nothing went wrong.");
    }
  }

  private static List<String> row(Advice advice) {
    return List.of(
        idOf(advice),
        advice.name,
        seconds(advice.activeSeconds()),
        after(advice, advice.secondsSavedOnTwoWires),
        after(advice, advice.secondsSavedOnFourWires),
        bytes(advice.remoteBytes));
  }

  private static List<String> row(Advice.Stage stage, boolean withRails) {
    return List.of(
        stage.id + (stage.attempt == 0 ? "" : "." + stage.attempt),
        seconds(stage.seconds),
        Output.percent(stage.fetchWaitShare),
        Long.toString(Math.round(stage.mbpsPerHost)),
        seconds(stage.secondsSavedOnTwoWires),
        seconds(stage.secondsSavedOnFourWires),
        bytes(stage.remoteBytes),
        withRails ? split(stage.bytesByRail, stage.fallbackBytes) : stage.name);
  }

  private static List<String> row(JsonObject incident) {
    long end = Events.number(incident, "endMillis");
    String open = Events.number(incident, "unknownSinceMillis") > 0 ? "unknown" : "not over";
    return List.of(
        TIME.format(Instant.ofEpochMilli(Events.number(incident, "startMillis"))),
        end == 0 ? open : TIME.format(Instant.ofEpochMilli(end)),
        Events.text(incident, "host"),
        Events.text(incident, "rail"),
        Events.text(incident, "cause"));
  }

  private static boolean isWorthwhile(Advice advice) {
    return advice.secondsSavedOnFourWires > 0
        && advice.secondsSavedOnFourWires >= WORTHWHILE * advice.activeSeconds();
  }

  private static String idOf(Advice advice) {
    return advice.attempt.isEmpty() ? advice.id : advice.id + "/" + advice.attempt;
  }

  private static String split(Map<String, Long> byRail, long fallbackBytes) {
    List<String> parts = new ArrayList<>();
    byRail.forEach((rail, count) -> parts.add(rail + " " + bytes(count)));
    if (fallbackBytes > 0) {
      parts.add("Spark's own " + bytes(fallbackBytes));
    }
    return String.join(", ", parts);
  }

  private static String after(Advice advice, double saved) {
    String part = Output.percent(saved / Math.max(1e-3, advice.activeSeconds()));
    return seconds(advice.activeSeconds() - saved) + " (-" + part + ")";
  }

  static String seconds(double value) {
    return String.format(Locale.ROOT, "%.1f", value);
  }

  private static String bytes(long count) {
    boolean large = count >= 1L << 30;
    return String.format(
        Locale.ROOT, "%.1f %s", (double) count / (1L << (large ? 30 : 20)), large ? "GiB" : "MiB");
  }
}
