package io.multirail.memory;

import io.multirail.transport.Loan;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The runs of a segment that stayed in a transport's buffers. Guarded by its segment. */
final class KeptRuns {
  private static final class Run {
    final int start;
    final int end;
    final ByteBuffer bytes;
    final Loan loan;
    final int wastedBytes;

    Run(int start, ByteBuffer bytes, Loan loan, int wastedBytes) {
      this.start = start;
      this.bytes = bytes;
      this.loan = loan;
      this.wastedBytes = wastedBytes;
      end = start + bytes.capacity();
    }
  }

  private final PagePool pages;

  /** In no order, and none overlaps another. */
  private final List<Run> runs = new ArrayList<>(6);

  KeptRuns(PagePool pages) {
    this.pages = pages;
  }

  boolean tryAdd(int start, ByteBuffer bytes, Loan loan, int wastedBytes) {
    if (!pages.tryCountBorrowed(bytes.capacity(), wastedBytes)) {
      return false;
    }
    if (!loan.keep()) {
      pages.uncountBorrowed(bytes.capacity(), wastedBytes);
      return false;
    }
    drop(start, start + bytes.capacity());
    runs.add(new Run(start, bytes, loan, wastedBytes));
    return true;
  }

  /**
   * Lets go of every run that touches the range. A write can touch only those of a slice that was
   * cut short, all of which is fetched again.
   */
  void drop(int start, int end) {
    for (int i = runs.size() - 1; i >= 0; i--) {
      Run run = runs.get(i);
      if (run.start < end && start < run.end) {
        runs.remove(i);
        run.loan.letGo();
        pages.uncountBorrowed(run.end - run.start, run.wastedBytes);
      }
    }
  }

  /** A new view from that offset to the end of its run, or null if no run holds it. */
  @Nullable ByteBuffer viewFrom(int offset) {
    for (Run run : runs) {
      if (run.start <= offset && offset < run.end) {
        return run.bytes.duplicate().position(offset - run.start);
      }
    }
    return null;
  }

  int bytesBeforeNextRun(int offset) {
    int least = Integer.MAX_VALUE;
    for (Run run : runs) {
      least = run.start > offset ? Math.min(least, run.start - offset) : least;
    }
    return least;
  }
}
