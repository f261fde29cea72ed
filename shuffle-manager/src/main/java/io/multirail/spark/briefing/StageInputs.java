package io.multirail.spark.briefing;

import io.multirail.memory.LruMap;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.spark.scheduler.SparkListenerJobStart;
import org.apache.spark.scheduler.StageInfo;
import scala.collection.Iterator;
import scala.collection.Seq;

/** Which shuffles the latest short stages read. Any thread may call it. */
public final class StageInputs {
  /** A longer stage would not notice a round trip, and the driver would notice its executors. */
  static final int MAX_TASKS = 256;

  private static final int MAX_STAGES = 1000;
  private static final int[] NONE = {};

  // Their types differ between Scala 2.12 and 2.13.
  private static final Method STAGES =
      MethodUtils.getAccessibleMethod(SparkListenerJobStart.class, "stageInfos");
  private static final Method PARENTS =
      MethodUtils.getAccessibleMethod(StageInfo.class, "parentIds");

  private final Map<Integer, int[]> shufflesByStage = new LruMap<>(MAX_STAGES);

  public synchronized void onJobStart(SparkListenerJobStart job) {
    List<StageInfo> stages = listOf(STAGES, job, StageInfo.class);
    Map<Integer, Integer> written = new HashMap<>();
    for (StageInfo stage : stages) {
      if (stage.shuffleDepId().isDefined()) {
        written.put(stage.stageId(), (Integer) stage.shuffleDepId().get());
      }
    }
    for (StageInfo stage : stages) {
      if (stage.numTasks() <= MAX_TASKS) {
        List<Integer> parents = listOf(PARENTS, stage, Integer.class);
        shufflesByStage.put(
            stage.stageId(),
            parents.stream().filter(written::containsKey).mapToInt(written::get).toArray());
      }
    }
  }

  /** Empty too if Spark's event is still on its way. */
  synchronized int[] shufflesOf(int stageId) {
    return shufflesByStage.getOrDefault(stageId, NONE);
  }

  private static <T> List<T> listOf(Method getter, Object owner, Class<T> type) {
    List<T> all = new ArrayList<>();
    try {
      for (Iterator<?> each = ((Seq<?>) getter.invoke(owner)).iterator(); each.hasNext(); ) {
        all.add(type.cast(each.next()));
      }
      return all;
    } catch (ReflectiveOperationException e) {
      return ExceptionUtils.rethrow(e);
    }
  }
}
