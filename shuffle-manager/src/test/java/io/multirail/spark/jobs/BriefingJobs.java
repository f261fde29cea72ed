package io.multirail.spark.jobs;

import io.multirail.spark.briefing.Briefings;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.spark.MapOutputTrackerWorker;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import scala.Tuple2;
import scala.collection.Iterable;

/** Jobs that show what an executor has from the driver's briefings. */
final class BriefingJobs {
  private BriefingJobs() {}

  /**
   * For a shuffle of 64 maps and one of 65: whether the reading task's executor knew the outputs
   * before Spark's reader looked, and the sum that it read.
   */
  static Object shufflesKnownAhead(JavaSparkContext spark) throws ReflectiveOperationException {
    List<Tuple2<Boolean, Integer>> results = new ArrayList<>();
    for (int maps : List.of(64, 65)) {
      JavaPairRDD<Integer, Integer> sum =
          spark
              .parallelize(List.of(1, 2, 3, 4), maps)
              .mapToPair(number -> new Tuple2<>(0, number))
              .reduceByKey(Integer::sum, 1);
      // The type of Spark's Seq differs between Scala versions.
      Iterable<?> inputs = (Iterable<?>) MethodUtils.invokeMethod(sum.rdd(), "dependencies");
      int id = ((ShuffleDependency<?, ?, ?>) inputs.iterator().next()).shuffleId();
      // A product reads its right side only once it has a record of the left.
      results.addAll(
          spark
              .parallelize(List.of(id), 1)
              .map(BriefingJobs::isKnown)
              .cartesian(sum.values())
              .collect());
    }
    return results;
  }

  /**
   * For a small broadcast and a large one: whether a briefing brings it, and whether the task then
   * reads it as it was.
   */
  static Object broadcastsByRpc(JavaSparkContext spark) {
    List<Tuple2<Boolean, Boolean>> results = new ArrayList<>();
    for (int bytes : List.of(60 << 10, 70 << 10)) {
      Broadcast<byte[]> array = spark.broadcast(array(bytes));
      results.addAll(
          spark
              .parallelize(List.of(0), 1)
              .map(
                  any ->
                      new Tuple2<>(
                          isBrought(array.id()), Arrays.equals(array.value(), array(bytes))))
              .collect());
    }
    return results;
  }

  private static boolean isKnown(int shuffleId) {
    return ((MapOutputTrackerWorker) SparkEnv.get().mapOutputTracker())
        .mapStatuses()
        .contains(shuffleId);
  }

  private static boolean isBrought(long broadcastId) {
    Briefings briefings = new Briefings();
    briefings.connect(SparkEnv.get());
    return briefings.fetch("driver", "broadcast_" + broadcastId + "_piece0") != null;
  }

  private static byte[] array(int bytes) {
    byte[] array = new byte[bytes];
    new SplittableRandom(0).nextBytes(array);
    return array;
  }
}
