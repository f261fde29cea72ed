package io.multirail.cli.output;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Where a command's words go: the result to standard output, progress to standard error. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class Output {
  public static final String LOG_LEVEL = "org.slf4j.simpleLogger.defaultLogLevel";

  private static final Gson JSON =
      new GsonBuilder().setPrettyPrinting().serializeNulls().disableHtmlEscaping().create();

  @Spec(Spec.Target.MIXEE)
  private CommandSpec command;

  @Option(names = "--json", description = "Print JSON in place of tables.")
  private boolean json;

  /** Takes effect because no logger exists before the arguments are parsed. */
  @Option(
      names = {"-v", "--verbose"},
      description = "Show the engine's log.")
  void verbose(boolean on) {
    if (on) {
      System.setProperty(LOG_LEVEL, "info");
    }
  }

  /** Prints the report's fields if JSON was asked for, and otherwise runs {@code asText}. */
  public void print(Object report, Runnable asText) {
    if (json) {
      command.commandLine().getOut().println(toJson(report));
    } else {
      asText.run();
    }
  }

  public void line(String text) {
    command.commandLine().getOut().println(printable(text).stripTrailing());
  }

  public void progress(String text) {
    command.commandLine().getErr().println(printable(text));
  }

  /** Aligns a row for each item under a header, which is given as words between bars. */
  public <T> void table(String header, List<T> items, Function<T, List<?>> cells) {
    List<List<?>> rows = new ArrayList<>(List.of(List.of(header.split("\\|", -1))));
    items.forEach(item -> rows.add(cells.apply(item)));
    StringBuilder form = new StringBuilder();
    for (int i = 0; i < rows.get(0).size(); i++) {
      int column = i;
      int width =
          rows.stream().mapToInt(row -> row.get(column).toString().length()).max().orElse(0);
      form.append("%-" + (width + 2) + "s");
    }
    rows.forEach(row -> line(String.format(form.toString(), row.toArray())));
  }

  public static String toJson(Object report) {
    return JSON.toJson(report);
  }

  public static String percent(double share) {
    return String.format(Locale.ROOT, "%.0f%%", 100 * share);
  }

  /** Names come from peers and files, and must not drive the terminal or start a line. */
  public static String printable(String text) {
    return text.replaceAll("\\p{Cc}", "?");
  }
}
