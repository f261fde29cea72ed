package io.multirail.lab.compare;

import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.lab.compare.Sample.Figure;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class CellTest {
  private final Cell cell = new Cell(300, 8);

  @BeforeEach
  void measure() {
    add(Contender.STOCK, 0, 2, 4, 10);
    add(Contender.MULTIRAIL, 7, 1, 5, 5);
  }

  @Test
  void ratiosAreTakenRoundByRound() {
    assertThat(cell.rows()).contains("| 5.00 | 5.00 | 10.00 | 0.50 | 21 | 605 | 605 |");
  }

  @Test
  void aVoidTurnLeavesNoFigureAndNoRatio() {
    cell.makeVoid(Contender.STOCK, "a block failed");

    assertThat(cell.rows()).contains("| stock Spark | void |").contains("| 10.00 |  | 21 |");
    assertThat(cell.failureNotes()).contains("300x8k, stock: a block failed");
    assertThat((Cell.HEADER + cell.rows()).lines().map(line -> line.replaceAll("[^|]", "")))
        .containsOnly("|".repeat(15));
  }

  private void add(Contender contender, int dials, int... cpuSeconds) {
    for (int cpu : cpuSeconds) {
      Sample end =
          new Sample(1L << 30, Duration.ofSeconds(1), 1, Duration.ofSeconds(cpu), "50/50")
              .with(Figure.PEAK_RESIDENT_MIB, 600 + cpu);
      cell.add(contender, new Slot(end, end, dials));
    }
  }
}
