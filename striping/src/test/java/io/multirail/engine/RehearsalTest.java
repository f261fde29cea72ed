package io.multirail.engine;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class RehearsalTest {
  @Test
  void itsBlocksArrive() {
    assertThat(Rehearsal.run()).isEqualTo((long) Rehearsal.BLOCKS.size() * Rehearsal.BLOCK_BYTES);
  }
}
