package io.multirail.fetch.path;

import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.rail.Cause;
import io.multirail.rail.Cause.Code;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class PathHealthTest {
  private static final long STALL = 1_000;
  private static final Cause SILENT = new Cause(Code.SILENT, "silent");

  private long now;

  @Test
  void probesBackOffToALimitThatIsLongerForAGuess() {
    assertThat(delaysOfFailingProbes(new PathHealth(STALL, true, false)))
        .containsExactly(500L, 1_000L, 2_000L, 4_000L, 4_000L, 4_000L, 4_000L, 4_000L);
    assertThat(delaysOfFailingProbes(new PathHealth(STALL, false, false)))
        .endsWith(32_000L, 60_000L);
  }

  @Test
  void aFlappingPathWaitsLongerEachTimeUnlessItIsNeeded() {
    PathHealth health = new PathHealth(STALL, true, true);
    List<Long> delays = new ArrayList<>();
    for (int flap = 0; flap < 6; flap++) {
      assertThat(health.onFailure(SILENT, now)).isTrue();
      assertThat(health.isProbeDue(true, now + 500)).isTrue();
      delays.add(awaitProbe(health));
      assertThat(health.onProbePassed(now)).isTrue();
      now += STALL;
    }
    assertThat(delays).containsExactly(500L, 1_000L, 2_000L, 4_000L, 8_000L, 16_000L);

    now += 30 * STALL;
    health.onFailure(SILENT, now);
    assertThat(awaitProbe(health)).isEqualTo(500);
  }

  private List<Long> delaysOfFailingProbes(PathHealth health) {
    List<Long> delays = new ArrayList<>();
    for (int probe = 0; probe < 8; probe++) {
      assertThat(health.onFailure(SILENT, now)).as("a change of state").isEqualTo(probe == 0);
      delays.add(awaitProbe(health));
    }
    return delays;
  }

  private long awaitProbe(PathHealth health) {
    long start = now;
    while (!health.isProbeDue(false, now)) {
      now += 100;
    }
    return now - start;
  }
}
