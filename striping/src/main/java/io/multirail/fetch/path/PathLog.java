package io.multirail.fetch.path;

import io.multirail.fetch.shared.LocalRail;
import io.multirail.rail.Cause;
import io.multirail.wire.Advertisement;
import java.util.List;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One line for each change of a path's state. A dead rail fails towards every peer, so only its
 * first failure is a warning.
 */
final class PathLog {
  /** Sites filter their logs by this name. */
  static final Logger LOG = LoggerFactory.getLogger("io.multirail.fetch.PathLog");

  private PathLog() {}

  static void failed(Path path, Advertisement peer, List<Path> active) {
    String others =
        active.stream()
            .filter(Path::isExpected)
            .map(other -> other.pair.local.name)
            .collect(Collectors.joining(","));
    if (!path.shouldWork() && !active.isEmpty()) {
      LOG.info("Path {} of {} was tried, and is not used: {}", path, peer, path.whyDown());
      return;
    }
    boolean atOtherAddress =
        active.stream().anyMatch(other -> other.pair.joinsSameRails(path.pair));
    String line =
        String.format(
            "Path %s of %s has failed: %s. %s",
            path,
            peer,
            path.whyDown(),
            others.isEmpty() ? "No proven rail is left." : "Its data goes over " + others + ".");
    if (path.rail.warned.getAndSet(true)) {
      LOG.info("{}", line);
    } else if (path.health.proven
        || active.stream().noneMatch(each -> each.health.proven)
        || atOtherAddress
        || path.health.failedAs(Cause::isRefusal)) {
      LOG.warn("{}", line);
    } else {
      LOG.warn("{} If the rail is not meant to work, set include={}", line, others);
    }
  }

  static void heldBack(LocalRail rail, Advertisement peer, Cause why) {
    String line = "{} carries nothing from {}. It is {}";
    if (rail.saidHeldBack.getAndSet(true)) {
      LOG.debug(line, rail.name, peer, why);
    } else {
      LOG.info(line, rail.name, peer, why);
    }
  }

  /** Executors end and services restart all day, so this is no warning. */
  static void absent(Path path, Advertisement peer) {
    LOG.info(
        "{} does not answer on any path, and may have ended. No rail is blamed. Path {}: {}",
        peer,
        path,
        path.whyDown());
  }

  static void readmitted(Path path, Advertisement peer) {
    String line = "Path {} of {} works again";
    if (path.rail.warned.getAndSet(false)) {
      // At the level of the failure, so that no log shows the one without the other.
      LOG.warn(line, path, peer);
    } else {
      LOG.info(line, path, peer);
    }
  }
}
