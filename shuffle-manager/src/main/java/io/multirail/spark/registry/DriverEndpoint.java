package io.multirail.spark.registry;

import io.multirail.config.Assignment;
import io.multirail.config.Version;
import io.multirail.rail.Cause;
import io.multirail.rail.Cause.Code;
import io.multirail.spark.monitor.Monitor;
import io.multirail.spark.report.ExecutorReport;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.spark.rpc.RpcCallContext;
import org.apache.spark.rpc.RpcEnv;
import org.apache.spark.rpc.ThreadSafeRpcEndpoint;
import scala.PartialFunction;
import scala.runtime.AbstractPartialFunction;
import scala.runtime.BoxedUnit;

/** The driver's end of {@link DriverLink}. Spark hands it one message at a time, in order. */
public final class DriverEndpoint implements ThreadSafeRpcEndpoint {
  public static final String NAME = "multirail";

  private final RpcEnv rpcEnv;
  private final Registry registry;
  private final Monitor monitor;
  private final Supplier<List<Assignment>> applicationFile;

  public DriverEndpoint(
      RpcEnv rpcEnv,
      Registry registry,
      Monitor monitor,
      Supplier<List<Assignment>> applicationFile) {
    this.rpcEnv = rpcEnv;
    this.registry = registry;
    this.monitor = monitor;
    this.applicationFile = applicationFile;
  }

  @Override
  public RpcEnv rpcEnv() {
    return rpcEnv;
  }

  @Override
  public PartialFunction<Object, BoxedUnit> receive() {
    return handling(this::take, unreadable -> {});
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // The answers cannot fail.
  public PartialFunction<Object, BoxedUnit> receiveAndReply(RpcCallContext asker) {
    return handling(
        question -> answer(question).thenApply(Messages::encode).thenAccept(asker::reply),
        asker::sendFailure);
  }

  private void take(Object message) {
    if (message instanceof Listing) {
      registry.publish((Listing) message);
    } else {
      monitor.onReport((ExecutorReport) message);
    }
  }

  private CompletableFuture<? extends Serializable> answer(Object question) {
    if (question instanceof Integer) {
      return registry.since((Integer) question);
    }
    if (question instanceof String) {
      return registry.await((String) question);
    }
    if (question instanceof String[]) {
      String[] greeting = (String[]) question;
      return CompletableFuture.completedFuture(join(greeting[0], greeting[1], greeting[2]));
    }
    return CompletableFuture.completedFuture(
        new ArrayList<>(question == Messages.Question.FLUSH ? List.of() : applicationFile.get()));
  }

  /** The executor's ordinal, or the driver's version if that differs. */
  private Serializable join(String version, String executorId, String host) {
    if (version.equals(Version.current())) {
      return registry.join(executorId, host);
    }
    String who = "Executor " + executorId + " on " + host + " runs Multirail " + version;
    monitor.onOtherVersion(who);
    registry.publish(Listing.withoutRails(executorId, new Cause(Code.NO_RAILS, who)));
    return Version.current();
  }

  private PartialFunction<Object, BoxedUnit> handling(
      Consumer<Object> handler, Consumer<Throwable> onUnreadable) {
    return new AbstractPartialFunction<>() {
      @Override
      public boolean isDefinedAt(Object message) {
        return message instanceof byte[];
      }

      @Override
      public BoxedUnit apply(Object bytes) {
        Object message;
        try {
          message = Messages.decode((byte[]) bytes);
        } catch (IllegalArgumentException e) {
          monitor.onOtherVersion("An executor runs another Multirail release");
          onUnreadable.accept(e);
          return BoxedUnit.UNIT;
        }
        handler.accept(message);
        return BoxedUnit.UNIT;
      }
    };
  }
}
