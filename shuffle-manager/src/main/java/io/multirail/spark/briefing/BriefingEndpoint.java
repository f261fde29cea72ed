package io.multirail.spark.briefing;

import org.apache.spark.MapOutputTrackerMaster;
import org.apache.spark.SparkEnv;
import org.apache.spark.rpc.RpcCallContext;
import org.apache.spark.rpc.RpcEndpoint;
import org.apache.spark.rpc.RpcEnv;
import org.apache.spark.storage.BlockId;
import org.apache.spark.storage.BroadcastBlockId;
import org.apache.spark.util.io.ChunkedByteBuffer;
import scala.Option;
import scala.PartialFunction;
import scala.runtime.AbstractPartialFunction;
import scala.runtime.BoxedUnit;

/** The driver's end of {@link Briefings}. Spark's dispatcher threads call it, side by side. */
public final class BriefingEndpoint implements RpcEndpoint {
  static final String NAME = "multirail-briefing";

  /** Spark's control messages share the connection, so it carries nothing long. */
  private static final int MAX_PIECE_BYTES = 64 << 10;

  private final SparkEnv env;
  private final StageInputs inputs;

  private BriefingEndpoint(SparkEnv env, StageInputs inputs) {
    this.env = env;
    this.inputs = inputs;
  }

  public static void open(SparkEnv env, StageInputs inputs) {
    env.rpcEnv().setupEndpoint(NAME, new BriefingEndpoint(env, inputs));
  }

  @Override
  public RpcEnv rpcEnv() {
    return env.rpcEnv();
  }

  /** A question is a broadcast's id and a stage's. Spark sends the asker whatever this throws. */
  @Override
  public PartialFunction<Object, BoxedUnit> receiveAndReply(RpcCallContext asker) {
    return new AbstractPartialFunction<>() {
      @Override
      public boolean isDefinedAt(Object question) {
        return question instanceof long[];
      }

      @Override
      public BoxedUnit apply(Object question) {
        long[] ids = (long[]) question;
        byte[] piece = smallPiece(new BroadcastBlockId(ids[0], Briefings.FIRST_PIECE));
        MapOutputTrackerMaster tracker = (MapOutputTrackerMaster) env.mapOutputTracker();
        asker.reply(Briefing.of(piece, inputs.shufflesOf((int) ids[1]), tracker).toMessage());
        return BoxedUnit.UNIT;
      }
    };
  }

  /** Empty if it is large, or not in memory. Pieces lie on the heap, so they need no lock. */
  private byte[] smallPiece(BlockId id) {
    Option<ChunkedByteBuffer> piece = env.blockManager().memoryStore().getBytes(id);
    return piece.isDefined() && piece.get().size() <= MAX_PIECE_BYTES
        ? piece.get().toArray()
        : new byte[0];
  }
}
