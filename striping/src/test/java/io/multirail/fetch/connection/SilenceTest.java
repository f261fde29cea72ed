package io.multirail.fetch.connection;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** A tick is a tenth of a second. */
class SilenceTest {
  private static final boolean VERBS = true;
  private static final boolean TCP = false;

  @Test
  void aCutIsBlamedAfterAboutASecond() {
    assertThat(ticksToBlame(new Silence(VERBS), 0)).isEqualTo(11);
    assertThat(ticksToBlame(new Silence(TCP), 0)).isEqualTo(8);
  }

  @Test
  void afterAPauseOfAllPathsAQueuePairGetsTwoTurnsOfItsTimer() {
    assertThat(ticksToBlame(new Silence(VERBS), 20)).isEqualTo(15);
    assertThat(ticksToBlame(new Silence(VERBS), 600)).isEqualTo(15);
    assertThat(ticksToBlame(new Silence(TCP), 20)).isEqualTo(4);
  }

  @Test
  void aPauseThatHasEndedDoesNotDelayTheBlameForACut() {
    Silence silence = new Silence(VERBS);
    ticksToBlame(silence, 20);
    silence.tick(false, true);

    assertThat(ticksToBlame(silence, 0)).isEqualTo(11);
  }

  /** Counted from when another path answers, which is after the pause. */
  private static int ticksToBlame(Silence silence, int pausedTicks) {
    for (int tick = 0; tick < pausedTicks; tick++) {
      silence.tick(true, false);
    }
    int ticks = 0;
    for (; !silence.isWitnessed() && ticks < 100; ticks++) {
      silence.tick(true, true);
    }
    return ticks;
  }
}
