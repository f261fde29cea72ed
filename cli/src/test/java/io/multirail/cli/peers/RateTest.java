package io.multirail.cli.peers;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class RateTest {
  @Test
  void aRateRunsFromTheCountersFirstStepToItsLast() {
    Rate rate = new Rate();
    long[] bytesEachSecond = {7, 7, 1_000_000, 1_000_000, 2_000_000, 2_000_000};
    for (int second = 0; second < bytesEachSecond.length; second++) {
      rate.observe(second * 1_000_000_000L, bytesEachSecond[second]);
    }

    assertThat(rate.mbps()).isEqualTo(4);
  }
}
