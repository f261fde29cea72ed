package io.multirail.config;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The ports that listeners may bind, both ends included. */
public final class PortRange {
  private static final Pattern RANGE =
      Pattern.compile("(\\d{1,5})(?:\\s*(?:[-:\u2013]|\\.\\.)\\s*(\\d{1,5}))?");

  public final int first;
  public final int last;

  private PortRange(int first, int last) {
    this.first = first;
    this.last = last;
  }

  static PortRange parse(String text) {
    if (text.equalsIgnoreCase("any") || text.equals("0")) {
      return new PortRange(0, 0);
    }
    Matcher range = RANGE.matcher(text);
    if (range.matches()) {
      int first = Integer.parseInt(range.group(1));
      int last = range.group(2) == null ? first : Integer.parseInt(range.group(2));
      if (first >= 1 && first <= last && last <= 65535) {
        return new PortRange(first, last);
      }
    }
    throw new IllegalArgumentException(
        "expected any, a port, or a rising range within 1-65535 such as 7400-7431");
  }

  /** Whether the kernel picks the port. {@link #first} and {@link #last} are then 0. */
  public boolean isAny() {
    return first == 0;
  }

  @Override
  public String toString() {
    return isAny() ? "any" : first == last ? Integer.toString(first) : first + "-" + last;
  }
}
