package io.multirail.spark.registry;

import io.multirail.config.Assignment;
import io.multirail.spark.report.ClusterReports;
import io.multirail.spark.report.ExecutorReport;
import java.io.Serializable;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.spark.rpc.RpcCallContext;
import org.apache.spark.rpc.RpcEndpointRef;
import org.apache.spark.rpc.RpcEnv;
import org.apache.spark.rpc.ThreadSafeRpcEndpoint;
import scala.PartialFunction;
import scala.runtime.AbstractPartialFunction;
import scala.runtime.BoxedUnit;

/** The driver's end of {@link DriverLink}. Spark hands it one message at a time, in order. */
public final class DriverEndpoint implements ThreadSafeRpcEndpoint {
  static final String NAME = "multirail";

  private final RpcEnv rpcEnv;
  private final Registry registry;
  private final ClusterReports reports;

  private final Supplier<List<Assignment>> applicationFile;

  public DriverEndpoint(RpcEnv rpcEnv, Registry registry, ClusterReports reports) {
    this(rpcEnv, registry, reports, List::of);
  }

  public DriverEndpoint(
      RpcEnv rpcEnv,
      Registry registry,
      ClusterReports reports,
      Supplier<List<Assignment>> applicationFile) {
    this.applicationFile = applicationFile;
    this.rpcEnv = rpcEnv;
    this.registry = registry;
    this.reports = reports;
  }

  public RpcEndpointRef register() {
    return rpcEnv.setupEndpoint(NAME, this);
  }

  @Override
  public RpcEnv rpcEnv() {
    return rpcEnv;
  }

  @Override
  public PartialFunction<Object, BoxedUnit> receive() {
    return decoding(
        message -> {
          if (message instanceof Listing) {
            registry.publish((Listing) message);
          } else {
            reports.accept((ExecutorReport) message);
          }
        });
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // The answers cannot fail.
  public PartialFunction<Object, BoxedUnit> receiveAndReply(RpcCallContext asker) {
    return decoding(
        question -> answer(question).thenApply(Messages::encode).thenAccept(asker::reply));
  }

  private CompletableFuture<? extends Serializable> answer(Object question) {
    if (question instanceof Messages.Since) {
      Messages.Since since = (Messages.Since) question;
      return registry
          .since(since.version)
          .thenApply(news -> since.readsPages ? news : news.unpacked());
    }
    if (question instanceof Messages.Await) {
      return registry.await(((Messages.Await) question).executorId);
    }
    if (question instanceof Messages.ReadApplicationFile) {
      return CompletableFuture.completedFuture(
          applicationFile.get().stream()
              .map(line -> new String[] {line.key(), line.value(), line.place()})
              .toArray(String[][]::new));
    }
    if (question instanceof Messages.Join) {
      Messages.Join join = (Messages.Join) question;
      return CompletableFuture.completedFuture(registry.join(join.executorId, join.host));
    }
    return CompletableFuture.completedFuture((Messages.Flush) question);
  }

  private static PartialFunction<Object, BoxedUnit> decoding(Consumer<Object> handler) {
    return new AbstractPartialFunction<>() {
      @Override
      public boolean isDefinedAt(Object message) {
        return message instanceof byte[];
      }

      @Override
      public BoxedUnit apply(Object message) {
        handler.accept(Messages.decode((byte[]) message));
        return BoxedUnit.UNIT;
      }
    };
  }
}
