package io.multirail.hadoop;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.junit.jupiter.api.Test;

/** For the lab's RDMA guest, whose devices it names. */
class CopyOverVerbs extends WithNodes {
  @Test
  void mapOutputsReachTheMergeOverRoce() throws Exception {
    set("kinds", "roce");
    // Under emulation, a new JVM loads classes for seconds during its first handshake.
    set("stallTimeout", "10s");
    set("include", "rxe1b,rxe2b");
    TestNode node = startNode();
    for (int records : List.of(0, 50, 1500, 3000)) {
      addMap(node, records);
    }
    set("include", "rxe1a,rxe2a");

    shuffle(4, 0);

    assertThat(reducer.counter("BYTES_OVER_ROCE_1") + reducer.counter("BYTES_OVER_ROCE_2"))
        .isGreaterThan(reducer.counters.getCounter(TaskCounter.REDUCE_SHUFFLE_BYTES));
  }
}
