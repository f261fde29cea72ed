package io.multirail.cli.host;

import io.multirail.config.Assignment;
import io.multirail.config.SettingsException;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Reads {@code --file}: Spark's own file as Spark does, and any other as a host file. */
final class SettingsFile {

  /** What no host file has: another of Spark's keys, or a line that goes on in the next. */
  private static final Pattern SPARKS_OWN =
      Pattern.compile("(?m)^\\h*spark\\.((?!(?i)shuffle\\.multirail\\.)|.*\\\\$)");

  private SettingsFile() {}

  static List<Assignment> read(Path file) throws IOException {
    String text = Assignment.textOf(file);
    boolean sparks =
        String.valueOf(file.getFileName()).contains("spark-defaults")
            || SPARKS_OWN.matcher(text).find();
    // The host file's reader has the words for a file that is no UTF-8.
    return sparks && text.indexOf('\0') < 0
        ? asSparkReads(file, text)
        : Assignment.parse(file, text);
  }

  private static List<Assignment> asSparkReads(Path file, String text) throws IOException {
    Properties all = new Properties();
    try {
      all.load(new StringReader(text));
    } catch (IllegalArgumentException e) {
      throw new SettingsException(file + " is no properties file: " + e.getMessage());
    }
    List<String> lines =
        text.lines().map(line -> line.strip().replace("\\:", ":")).collect(Collectors.toList());
    return all.stringPropertyNames().stream()
        .filter(key -> key.startsWith("spark."))
        .sorted()
        .map(key -> new Assignment(key, all.getProperty(key), file + lineOf(key, lines)))
        .collect(Collectors.toList());
  }

  /** The last of a key wins. */
  private static String lineOf(String key, List<String> lines) {
    Pattern start = Pattern.compile(Pattern.quote(key) + "([\\s=:\\\\]|$)");
    return IntStream.range(0, lines.size())
        .filter(index -> start.matcher(lines.get(index)).lookingAt())
        .mapToObj(index -> " line " + (index + 1))
        .reduce("", (earlier, later) -> later);
  }
}
