package io.multirail.spark.briefing;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.MapOutputTrackerMaster;
import org.apache.spark.MapOutputTrackerWorker;
import org.apache.spark.ShuffleStatus;
import org.apache.spark.scheduler.MapStatus;
import scala.Option;

/**
 * The driver's answer: a small broadcast, such as a stage's code, and where the outputs of the
 * stage's small shuffles lie.
 */
final class Briefing {
  /** For a whole stage. Spark's own answer suits more, since it is compressed and cached. */
  static final int MAX_MAPS = 64;

  /** Empty if Spark's own transfer is to fetch it. */
  final byte[] piece;

  private final long epoch;
  private final int[] shuffleIds;
  private final MapStatus[][] outputs;

  private Briefing(byte[] piece, long epoch, int[] shuffleIds, MapStatus[][] outputs) {
    this.piece = piece;
    this.epoch = epoch;
    this.shuffleIds = shuffleIds;
    this.outputs = outputs;
  }

  /** It leaves out the shuffles that are too large, or lack an output. */
  static Briefing of(byte[] piece, int[] shuffleIds, MapOutputTrackerMaster tracker) {
    // First, since Spark removes an output before it starts the next epoch.
    long epoch = tracker.getEpoch();
    int[] included = new int[shuffleIds.length];
    List<MapStatus[]> outputs = new ArrayList<>();
    int room = MAX_MAPS;
    for (int id : shuffleIds) {
      Option<ShuffleStatus> shuffle = tracker.shuffleStatuses().get(id);
      if (shuffle.isDefined() && shuffle.get().mapStatuses().length <= room) {
        MapStatus[] maps = shuffle.get().withMapStatuses(MapStatus[]::clone);
        if (!Arrays.asList(maps).contains(null)) {
          included[outputs.size()] = id;
          outputs.add(maps);
          room -= maps.length;
        }
      }
    }
    return new Briefing(
        piece, epoch, Arrays.copyOf(included, outputs.size()), outputs.toArray(new MapStatus[0][]));
  }

  static Briefing fromMessage(Object[] parts) {
    return new Briefing(
        (byte[]) parts[0], (Long) parts[1], (int[]) parts[2], (MapStatus[][]) parts[3]);
  }

  /** Spark's RPC cannot see the classes of a jar that came by {@code --jars}. */
  Object[] toMessage() {
    return new Object[] {piece, epoch, shuffleIds, outputs};
  }

  /** Fills the cache that Spark's reader looks in, unless outputs have been lost meanwhile. */
  void tell(MapOutputTrackerWorker tracker) {
    synchronized (tracker.epochLock()) {
      if (tracker.epoch() <= epoch) {
        for (int i = 0; i < shuffleIds.length; i++) {
          tracker.mapStatuses().put(shuffleIds[i], outputs[i]);
        }
      }
    }
  }
}
