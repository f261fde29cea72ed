package io.multirail.spark.briefing;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.apache.commons.lang3.SerializationUtils;
import org.apache.spark.MapOutputTrackerMaster;
import org.apache.spark.MapOutputTrackerWorker;
import org.apache.spark.SparkConf;
import org.apache.spark.broadcast.BroadcastManager;
import org.apache.spark.scheduler.CompressedMapStatus;
import org.apache.spark.scheduler.MapStatus;
import org.apache.spark.storage.BlockManagerId;
import org.junit.jupiter.api.Test;
import scala.Option;

/** Between Spark's own trackers. */
class BriefingTest {
  private static final byte[] PIECE = {1, 2, 3};
  private static final BlockManagerId MAPPER =
      BlockManagerId.apply("1", "127.0.0.1", 7000, Option.empty());

  private final SparkConf conf = new SparkConf(false);
  private final MapOutputTrackerMaster driver =
      new MapOutputTrackerMaster(conf, new BroadcastManager(true, conf), true);
  private final MapOutputTrackerWorker executor = new MapOutputTrackerWorker(conf);

  @Test
  void theExecutorLearnsEachOutput() {
    write(0, 3);

    Briefing briefing = brief(0);
    briefing.tell(executor);

    assertThat(briefing.piece).isEqualTo(PIECE);
    assertThat(executor.mapStatuses().apply(0))
        .allMatch(map -> map.location().equals(MAPPER) && map.getSizeForBlock(0) > 0)
        .extracting(MapStatus::mapId)
        .containsExactly(0L, 1L, 2L);
  }

  @Test
  void incompleteRemovedAndLargeShufflesAreLeftToSpark() {
    write(0, 2);
    driver.unregisterMapOutput(0, 1, MAPPER);
    write(2, Briefing.MAX_MAPS - 1);
    write(3, 2);
    write(4, 1);

    brief(0, 1, 2, 3, 4).tell(executor);

    assertThat(IntStream.range(0, 5).filter(executor.mapStatuses()::contains))
        .containsExactly(2, 4);
  }

  @Test
  void anAnswerFromBeforeALossIsIgnored() {
    write(0, 2);
    Briefing late = brief(0);
    driver.removeOutputsOnExecutor("1");
    executor.updateEpoch(driver.getEpoch());

    late.tell(executor);

    assertThat(executor.mapStatuses().isEmpty()).isTrue();
  }

  private void write(int shuffleId, int maps) {
    driver.registerShuffle(shuffleId, maps, 1);
    for (int map = 0; map < maps; map++) {
      driver.registerMapOutput(
          shuffleId, map, new CompressedMapStatus(MAPPER, new long[] {100}, map));
    }
  }

  private Briefing brief(int... shuffleIds) {
    return Briefing.fromMessage(
        SerializationUtils.roundtrip(Briefing.of(PIECE, shuffleIds, driver).toMessage()));
  }
}
