package io.multirail.cli.peers;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads lists of hosts as they are written for Spark, Open MPI, Slurm and pdsh. */
final class HostList {
  private static final int MAX_HOSTS = 10_000;

  /** Comments, attributes such as {@code slots = 4}, and the user of {@code user@host}. */
  private static final Pattern NO_HOST =
      Pattern.compile("#.*|(?<![\\w-])[\\w-]++\\h*+=\\h*+\\S*|(?<![\\w.-])[\\w.-]++@");

  private static final Pattern WORD = Pattern.compile("(?:\\[[^\\]\\s]*+]|[^\\s\\h,;\\ufeff])++");
  private static final Pattern RANGES = Pattern.compile("\\[([\\d,-]+)]");
  private static final Pattern RANGE = Pattern.compile("(\\d{1,9})(?:-(\\d{1,9}))?");

  private HostList() {}

  static List<String> parse(String text) {
    List<String> hosts = new ArrayList<>();
    WORD.matcher(NO_HOST.matcher(text).replaceAll(""))
        .results()
        .forEach(word -> expand(word.group(), hosts));
    return hosts;
  }

  /** {@code h[08-10,12]} is h08, h09, h10 and h12. */
  private static void expand(String name, List<String> hosts) {
    Matcher ranges = RANGES.matcher(name);
    if (hosts.size() == MAX_HOSTS) {
      throw new IllegalArgumentException("there are more than " + MAX_HOSTS + " hosts");
    } else if (!ranges.find()) {
      hosts.add(name);
      return;
    }
    for (String part : ranges.group(1).split(",", -1)) {
      Matcher range = RANGE.matcher(part);
      int first = range.matches() ? Integer.parseInt(range.group(1)) : 1;
      int last = range.matches() ? Integer.parseInt(Objects.toString(range.group(2), part)) : 0;
      if (last < first) {
        throw new IllegalArgumentException(name + " needs rising ranges, as in node[01-12]");
      }
      for (int number = first; number <= last; number++) {
        String digits = String.format(Locale.ROOT, "%0" + range.group(1).length() + "d", number);
        expand(name.substring(0, ranges.start()) + digits + name.substring(ranges.end()), hosts);
      }
    }
  }
}
