package io.multirail.sim;

import java.util.ArrayList;
import java.util.List;

/** Runs one process's events, and holds them back while it is paused. */
final class SimProcess {
  private final SimClock clock;
  private final List<Runnable> held = new ArrayList<>();
  private int pauses;
  private boolean ended;

  SimProcess(SimClock clock) {
    this.clock = clock;
  }

  void after(long nanos, Runnable action) {
    clock.after(nanos, () -> runOrHold(action));
  }

  void every(long nanos, Runnable action) {
    after(
        nanos,
        () -> {
          action.run();
          if (!ended) {
            every(nanos, action);
          }
        });
  }

  /** Its timers stop. */
  void end() {
    ended = true;
  }

  void pause(long nanos) {
    pauses++;
    clock.after(
        nanos,
        () -> {
          pauses--;
          List<Runnable> due = List.copyOf(held);
          held.clear();
          due.forEach(this::runOrHold);
        });
  }

  private void runOrHold(Runnable action) {
    if (pauses > 0) {
      held.add(action);
    } else {
      action.run();
    }
  }
}
