package io.multirail.spark.registry;


import io.multirail.config.Assignment;
import io.multirail.spark.report.ExecutorReport;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.spark.SparkEnv;
import org.apache.spark.rpc.RpcEndpointRef;
import org.apache.spark.util.RpcUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.concurrent.ExecutionContext;
import scala.concurrent.ExecutionContext$;
import scala.reflect.ClassTag$;

/** Talks to the {@link DriverEndpoint} over Spark's RPC, and so under Spark's own security. */
public final class DriverLink implements Listings {
  private static final Logger LOG = LoggerFactory.getLogger(DriverLink.class);
  private static final ExecutionContext SAME_THREAD =
      ExecutionContext$.MODULE$.fromExecutor(Runnable::run);

  private final RpcEndpointRef driver;
  private byte[] lastReport = new byte[0];

  public DriverLink(RpcEndpointRef driver) {
    this.driver = driver;
  }

  /** Blocks. Empty if the driver has not opened its endpoint yet. */
  public static Optional<DriverLink> connect(SparkEnv env) {
    try {
      return Optional.of(
          new DriverLink(RpcUtils.makeDriverRef(DriverEndpoint.NAME, env.conf(), env.rpcEnv())));
    } catch (Exception e) {
      // Scala throws checked exceptions undeclared.
      if (e instanceof InterruptedException) {
        Thread.currentThread().interrupt();
      }
      LOG.debug("The driver's endpoint does not answer yet", e);
      return Optional.empty();
    }
  }

  /** The executor's ordinal among those on its host. */
  public CompletableFuture<Integer> join(String executorId, String host) {
    return ask(new Messages.Join(executorId, host), Integer.class);
  }

  public void publish(Listing listing) {
    driver.send(Messages.encode(listing));
  }

  /** The lines that are in force. */
  public CompletableFuture<List<Assignment>> applicationFile() {
    return ask(new Messages.ReadApplicationFile(), String[][].class)
        .thenApply(
            lines ->
                Arrays.stream(lines)
                    .map(line -> new Assignment(line[0], line[1], "the driver's " + line[2]))
                    .collect(Collectors.toList()));
  }

  /** Takes the report under the lock, so that an older one never overtakes a newer. */
  public synchronized void reportIfChanged(Supplier<ExecutorReport> current) {
    byte[] report = Messages.encode(current.get());
    if (!Arrays.equals(report, lastReport)) {
      lastReport = report;
      driver.send(report);
    }
  }

  /** Completes when the driver has handled every message that reached it earlier. */
  public CompletableFuture<?> flush() {
    return ask(new Messages.Flush(), Messages.Flush.class);
  }

  @Override
  public CompletableFuture<News> since(long version) {
    return ask(new Messages.Since(version), News.class);
  }

  @Override
  public CompletableFuture<Listing> await(String executorId) {
    return ask(new Messages.Await(executorId), Listing.class);
  }

  private <T> CompletableFuture<T> ask(Serializable question, Class<T> answerType) {
    CompletableFuture<byte[]> answer = new CompletableFuture<>();
    try {
      driver
          .<byte[]>ask(Messages.encode(question), ClassTag$.MODULE$.apply(byte[].class))
          .onComplete(
              outcome ->
                  outcome.isSuccess()
                      ? answer.complete(outcome.get())
                      : answer.completeExceptionally(outcome.failed().get()),
              SAME_THREAD);
    } catch (RuntimeException e) {
      answer.completeExceptionally(e);
    }
    return answer.thenApply(Messages::decode).thenApply(answerType::cast);
  }
}
