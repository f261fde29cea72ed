package io.multirail.lab.compare;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class ProcTest {
  private static final List<String> SMAPS =
      List.of(
          "80000000-a0000000 rw-p 00000000 00:00 0 ",
          "Rss:              409600 kB",
          "800000000-800c00000 rw-p 00001000 fe:00 77   classes.jsa",
          "Size:              12288 kB",
          "Rss:               10240 kB",
          "7f0000000000-7f0004000000 rw-p 00000000 00:00 0 ",
          "Rss:               51200 kB",
          "ffffffffff600000-ffffffffff601000 --xp 00000000 00:00 0   [vsyscall]",
          "Rss:                   0 kB");

  @Test
  void theHeapIsLeftOut() {
    assertThat(Proc.outsideHeapMib(SMAPS)).isEqualTo(60);
  }

  @Test
  void aHeapElsewhereGivesNoFigure() {
    assertThat(Proc.outsideHeapMib(SMAPS.subList(2, SMAPS.size()))).isNaN();
  }
}
