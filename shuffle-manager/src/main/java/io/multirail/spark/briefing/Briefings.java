package io.multirail.spark.briefing;

import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.MapOutputTrackerWorker;
import org.apache.spark.SparkContext$;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.network.buffer.ManagedBuffer;
import org.apache.spark.network.buffer.NioManagedBuffer;
import org.apache.spark.rpc.RpcEndpointRef;
import org.apache.spark.util.RpcUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.reflect.ClassTag$;

/**
 * Asks the driver for a {@link Briefing}, over Spark's RPC and so under Spark's own security. Stock
 * Spark takes two round trips for the broadcast, and a third for each shuffle. Any thread may call
 * it.
 */
public final class Briefings {
  static final String FIRST_PIECE = "piece0";

  private static final Logger LOG = LoggerFactory.getLogger(Briefings.class);

  /** A broadcast that has a second piece is not small. */
  private static final Pattern MAY_BE_SMALL = Pattern.compile("broadcast_(\\d+)_" + FIRST_PIECE);

  private static final int NO_STAGE = -1;

  private final AtomicInteger briefedStage = new AtomicInteger(NO_STAGE);
  private volatile @Nullable RpcEndpointRef driver;

  /** Once the driver is known to have this jar. It blocks. */
  public void connect(SparkEnv env) {
    try {
      driver = RpcUtils.makeDriverRef(BriefingEndpoint.NAME, env.conf(), env.rpcEnv());
    } catch (Exception e) {
      passOver(e);
    }
  }

  /** It blocks. Null if Spark's own transfer is to fetch the block. */
  public @Nullable ManagedBuffer fetch(String holderId, String blockId) {
    RpcEndpointRef endpoint = driver;
    Matcher broadcast = MAY_BE_SMALL.matcher(blockId);
    if (endpoint == null
        || !holderId.equals(SparkContext$.MODULE$.DRIVER_IDENTIFIER())
        || !broadcast.matches()) {
      return null;
    }
    try {
      long[] question = {Long.parseLong(broadcast.group(1)), unbriefedStage()};
      Briefing answer =
          Briefing.fromMessage(endpoint.askSync(question, ClassTag$.MODULE$.apply(Object[].class)));
      answer.tell((MapOutputTrackerWorker) SparkEnv.get().mapOutputTracker());
      return answer.piece.length == 0 ? null : new NioManagedBuffer(ByteBuffer.wrap(answer.piece));
    } catch (Exception e) {
      passOver(e);
      return null;
    }
  }

  /** A stage may read many broadcasts, and only the first needs to bring its shuffles. */
  private int unbriefedStage() {
    TaskContext task = TaskContext.get();
    return task == null || briefedStage.getAndSet(task.stageId()) == task.stageId()
        ? NO_STAGE
        : task.stageId();
  }

  /** Scala throws checked exceptions undeclared. */
  private static void passOver(Exception failure) {
    if (failure instanceof InterruptedException) {
      ExceptionUtils.rethrow(failure);
    }
    LOG.debug("The driver gave no briefing, so Spark asks for itself", failure);
  }
}
