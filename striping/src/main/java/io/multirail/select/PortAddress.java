package io.multirail.select;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.joining;

import io.multirail.config.Keys;
import io.multirail.config.RailPattern;
import io.multirail.config.Settings;
import io.multirail.host.NetInterface;
import io.multirail.rail.Cause;
import io.multirail.rail.Cause.Code;
import io.multirail.rail.Cidr;
import io.multirail.rail.Rail;
import java.math.BigInteger;
import java.net.Inet6Address;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One address of a port, and whether {@code include} and {@code exclude} let it through. */
final class PortAddress {
  private static final int STANDARD_MTU = 1500;

  /** Like hosts must choose alike, so the order does not depend on how the kernel lists them. */
  static final Comparator<PortAddress> BEST_FIRST =
      comparing((PortAddress a) -> a.cidr.address.isLinkLocalAddress())
          .thenComparing(a -> a.cidr.address instanceof Inet6Address)
          .thenComparing(a -> a.cidr.isSingleAddress())
          .thenComparing(a -> a.holder.stack().size())
          .thenComparing(a -> new BigInteger(1, a.cidr.address.getAddress()));

  final NetInterface holder;
  final Cidr cidr;
  private final List<String> names;

  /** Set if this is the address that Spark or Hadoop uses. */
  private final @Nullable JobAddress way;

  private @Nullable Cause heldBack;
  private @Nullable String unlikelyWay;

  PortAddress(NetInterface holder, Cidr cidr, List<String> names, @Nullable JobAddress way) {
    this.holder = holder;
    this.cidr = cidr;
    this.names = names;
    this.way = way;
  }

  void holdBack(Cause why) {
    heldBack = why;
  }

  /** It is then used only if it is the job's, or if {@code include} names it. */
  void doubt(String why) {
    unlikelyWay = why;
  }

  boolean isOwn() {
    return way != null;
  }

  boolean isRouted() {
    return way != null && way.routed;
  }

  boolean isRoutedByFlow() {
    return way != null && way.spreadsFlows;
  }

  /** The interfaces that its packets leave by. */
  List<NetInterface> exits() {
    return way != null && way.routed ? way.uplinks : List.of(holder);
  }

  /** The rail, which may be that of another interface on the same port, at this address. */
  Rail.Builder place(Rail rail) {
    return rail.at(cidr)
        .interfaceName(holder.name)
        .mtu(exits().stream().mapToInt(NetInterface::mtu).min().orElse(STANDARD_MTU))
        .own(isOwn())
        .routed(isRouted());
  }

  boolean matches(RailPattern pattern) {
    return pattern.matchesName(names) || pattern.matchesAddress(cidr.address);
  }

  /** A link that is excluded by one of its addresses must not come back through another. */
  private boolean isBannedBy(RailPattern pattern) {
    return matches(pattern)
        || exits().stream()
            .flatMap(exit -> exit.addresses().stream())
            .map(each -> each.address)
            .filter(other -> !other.isLinkLocalAddress() && !other.isLoopbackAddress())
            .anyMatch(pattern::matchesAddress);
  }

  /** Every interface has one, so it says nothing about where the interface leads. */
  boolean isAutomatic() {
    return cidr.address instanceof Inet6Address && cidr.address.isLinkLocalAddress();
  }

  Optional<Cause> whyUnused(Settings settings) {
    Optional<Cause> filtered = whyFiltered(names.get(0), this::matches, this::isBannedBy, settings);
    if (filtered.isPresent()) {
      return filtered;
    }
    Optional<Cause> unasked = whyUnasked(settings);
    if (heldBack != null && unasked.isEmpty()) {
      return Optional.of(heldBack);
    }
    return holder.isUp() && holder.hasCarrier()
        ? unasked
        : Optional.of(new Cause(Code.UNFIT, holder + " is down"));
  }

  private Optional<Cause> whyUnasked(Settings settings) {
    boolean singledOut =
        isOwn()
            || settings.get(Keys.INCLUDE).stream()
                .filter(pattern -> !pattern.matchesEverything())
                .anyMatch(p -> isAutomatic() ? p.matchesAddress(cidr.address) : matches(p));
    return holder
        .whyHostOnly()
        .or(() -> Optional.ofNullable(unlikelyWay))
        .or(() -> Optional.of("link-local").filter(text -> cidr.address.isLinkLocalAddress()))
        .filter(text -> !singledOut)
        .map(
            text ->
                new Cause(Code.HOST_ONLY, text)
                    .unless(includeAlso(holder.name, settings.get(Keys.INCLUDE))));
  }

  /** Applies {@code include}, then {@code exclude}, to whatever the predicates stand for. */
  static Optional<Cause> whyFiltered(
      String name,
      Predicate<RailPattern> matches,
      Predicate<RailPattern> banned,
      Settings settings) {
    List<RailPattern> include = settings.get(Keys.INCLUDE);
    List<RailPattern> exclude = settings.get(Keys.EXCLUDE);
    Optional<RailPattern> excluding = exclude.stream().filter(banned).findFirst();
    if (excluding.isPresent()) {
      String others =
          exclude.stream().filter(banned.negate()).map(String::valueOf).collect(joining(","));
      return Optional.of(
          new Cause(Code.FILTERED, "excluded by " + excluding.get()).unless("exclude=" + others));
    }
    return include.isEmpty() || include.stream().anyMatch(matches)
        ? Optional.empty()
        : Optional.of(new Cause(Code.FILTERED, "not included").unless(includeAlso(name, include)));
  }

  static String includeAlso(String name, List<RailPattern> include) {
    String present = include.stream().map(String::valueOf).collect(joining(","));
    return "include=" + (present.isEmpty() ? "*" : present) + "," + name;
  }
}
