package io.multirail.lab.compare;

import java.time.Duration;

/** Prints lines with the time since its creation. */
final class Progress {
  private final long startNanos = System.nanoTime();

  void print(String line) {
    Duration elapsed = Duration.ofNanos(System.nanoTime() - startNanos);
    System.out.printf("%2d:%02d %s%n", elapsed.toMinutes(), elapsed.toSecondsPart(), line);
  }
}
