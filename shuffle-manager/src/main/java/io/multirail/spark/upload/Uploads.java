package io.multirail.spark.upload;

import io.multirail.serve.Block;
import io.multirail.serve.BlockSource;
import io.multirail.spark.fetch.RailFetcher;
import io.multirail.spark.report.BlockKind;
import io.multirail.spark.serve.StoredBytes;
import java.io.IOException;
import java.util.function.Predicate;
import org.apache.spark.SparkEnv;

/** Both ends of one process's uploads. As a source it answers the other ends. */
public final class Uploads implements BlockSource, AutoCloseable {
  public final Sender sender;
  private final Receiver receiver;

  /** {@code carries} says which kinds this process sends over the rails. */
  public static Uploads of(SparkEnv env, RailFetcher fetcher, Predicate<BlockKind> carries) {
    StoredBytes bytes =
        new StoredBytes(env.blockManager(), env.securityManager().getIOEncryptionKey());
    return new Uploads(
        new Sender(fetcher, env.executorId(), carries, bytes::of, env.serializer()),
        new Receiver(fetcher, env.executorId(), new SparkStore(env), env.serializer()));
  }

  Uploads(Sender sender, Receiver receiver) {
    this.sender = sender;
    this.receiver = receiver;
  }

  @Override
  public Block find(String appId, String blockId) throws IOException {
    UploadName name = new UploadName(blockId);
    return name.step == UploadName.Step.NOTICE ? receiver.onNotice(name) : sender.answer(name);
  }

  @Override
  public void close() {
    receiver.close();
  }
}
