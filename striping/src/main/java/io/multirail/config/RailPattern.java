package io.multirail.config;

import static java.util.stream.Collectors.toUnmodifiableList;

import io.multirail.rail.Cidr;
import java.net.InetAddress;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.PatternSyntaxException;
import org.jspecify.annotations.Nullable;

/** One item of {@code include} or {@code exclude}: a name, a glob, an address or a CIDR range. */
public final class RailPattern {
  private final String text;
  private final @Nullable Cidr range;
  private final @Nullable PathMatcher glob;

  private RailPattern(String text) {
    this.text = text;
    boolean address =
        text.contains("/") || text.matches("[\\d.]+|[\\p{XDigit}.]*(:[\\p{XDigit}.]*){2,8}");
    range = address ? Cidr.parse(text) : null;
    glob = address ? null : glob(text);
  }

  static List<RailPattern> parseList(String text) {
    return Values.list(text).stream().map(RailPattern::new).collect(toUnmodifiableList());
  }

  private static PathMatcher glob(String text) {
    String expected = "expected a name, glob, address or CIDR range in place of " + text;
    if (text.startsWith("^")) {
      throw new IllegalArgumentException(expected + "; to leave a port out, use exclude");
    }
    if (!text.matches("[\\w.:@+*?!\\[\\]-]{1,80}")) {
      throw new IllegalArgumentException(expected);
    }
    try {
      return FileSystems.getDefault().getPathMatcher("glob:" + text.toLowerCase(Locale.ROOT));
    } catch (PatternSyntaxException e) {
      throw new IllegalArgumentException(expected, e);
    }
  }

  /** Whether it matches one of the names, in any letter case. A glob may also fit an address. */
  public boolean matchesName(Collection<String> names) {
    for (String name : names) {
      // Escapes what a file name cannot hold in the C locale.
      String ascii = name.toLowerCase(Locale.ROOT).replaceAll("[^!-~]", "?");
      if (glob != null && glob.matches(Path.of(ascii))) {
        return true;
      }
    }
    return false;
  }

  public boolean matchesAddress(InetAddress address) {
    return range != null
        ? range.contains(address)
        : Character.isDigit(text.charAt(0)) && matchesName(List.of(address.getHostAddress()));
  }

  /** Whether it is {@code *} or a range of all addresses, which singles nothing out. */
  public boolean matchesEverything() {
    return range != null ? range.prefixLength == 0 : text.equals("*");
  }

  /** The address, if the pattern is exactly one. */
  public Optional<InetAddress> singleAddress() {
    return Optional.ofNullable(range).filter(Cidr::isSingleAddress).map(each -> each.address);
  }

  @Override
  public String toString() {
    return text;
  }
}
