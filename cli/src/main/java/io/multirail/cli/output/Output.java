package io.multirail.cli.output;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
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

  /**
   * Prints the report's fields as JSON if that was asked for, and otherwise runs {@code asText}.
   */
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

  /** Aligns rows under a header, which is given as words between bars. */
  public void table(String header, List<List<String>> rows) {
    List<List<String>> all = new ArrayList<>(List.of(List.of(header.split("\\|", -1))));
    all.addAll(rows);
    int[] widths = new int[all.get(0).size()];
    for (List<String> row : all) {
      for (int i = 0; i < widths.length; i++) {
        widths[i] = Math.max(widths[i], row.get(i).length());
      }
    }
    for (List<String> row : all) {
      StringBuilder text = new StringBuilder();
      for (int i = 0; i < widths.length; i++) {
        text.append(row.get(i)).append(" ".repeat(widths[i] - row.get(i).length() + 2));
      }
      line(text.toString());
    }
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
