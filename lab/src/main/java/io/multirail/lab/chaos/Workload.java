package io.multirail.lab.chaos;

import io.multirail.lab.LabException;
import io.multirail.lab.cluster.Application;
import io.multirail.lab.cluster.Read;
import io.multirail.lab.cluster.Shuffle;
import io.multirail.lab.net.Host;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;

/**
 * Keeps an application reading shuffles of large and of small blocks in turn. Executors retire
 * between two reads, since Spark fails a task whose peer ends under it.
 */
final class Workload {
  /** Far beyond any read under faults. */
  private static final Duration HANG = Duration.ofSeconds(90);

  private final Application application;
  private final List<Shuffle> shuffles;
  private final Queue<Host> toRetire = new ArrayDeque<>();

  /** Their executors have registered, but only a read shows that their rails are open. */
  private final Set<Host> starting = new HashSet<>();

  private boolean retiring;
  private int retirements;
  private long readStartNanos;
  private int reads;
  private long remoteBytes;
  private Duration longest = Duration.ZERO;

  /** Writes the shuffles. */
  Workload(Application application) {
    this.application = application;
    int slots = application.cluster().slots();
    shuffles =
        List.of(Shuffle.ofLargeBlocks(512 << 20, slots), Shuffle.ofSmallBlocks(64 << 20, slots));
    shuffles.forEach(application::write);
  }

  void retireNext(Host host) {
    toRetire.add(host);
  }

  boolean isChangingExecutor(Host host) {
    return toRetire.contains(host) || starting.contains(host);
  }

  void startRead() {
    readStartNanos = System.nanoTime();
    // A read follows each retirement, to check what has moved.
    retiring = !retiring && !toRetire.isEmpty();
    if (retiring) {
      System.out.println("The executor on " + toRetire.element() + " retires");
      application.cluster().retire(toRetire.element());
      application.expectNewExecutors(1);
    } else {
      Shuffle shuffle = shuffles.get(reads % shuffles.size());
      application.startRead(shuffle, shuffle.waves());
    }
  }

  void keepReadingUntil(long deadlineNanos) {
    for (long now = System.nanoTime(); now < deadlineNanos; now = System.nanoTime()) {
      if (awaitRead(Duration.ofNanos(deadlineNanos - now))) {
        startRead();
      }
    }
  }

  void finishRead() {
    awaitRead(HANG);
    if (retiring) {
      startRead();
      awaitRead(HANG);
    }
  }

  @Override
  public String toString() {
    return String.format(
        "%d checked reads fetched %d MiB; the longest took %d ms; %d executors retired",
        reads, remoteBytes >> 20, longest.toMillis(), retirements);
  }

  private boolean awaitRead(Duration limit) {
    Optional<Read> ended = application.pollRead(limit);
    if (ended.isPresent() && retiring) {
      starting.add(toRetire.remove());
      retirements++;
    } else if (ended.isPresent()) {
      Read read = ended.get();
      starting.clear();
      reads++;
      remoteBytes += read.remoteBytes();
      longest = read.time().compareTo(longest) > 0 ? read.time() : longest;
    } else if (System.nanoTime() - readStartNanos >= HANG.toNanos()) {
      throw new LabException("A read has hung for " + HANG.toSeconds() + " s");
    }
    return ended.isPresent();
  }
}
