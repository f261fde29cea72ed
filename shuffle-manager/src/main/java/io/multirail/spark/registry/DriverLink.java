package io.multirail.spark.registry;

import io.multirail.config.Assignment;
import io.multirail.config.Version;
import io.multirail.rail.Cause.Code;
import io.multirail.rail.CausedException;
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

  /**
   * Comes before all else, and blocks. The greeting holds only strings, so that every release can
   * read it. Returns the executor's ordinal among those on its host.
   *
   * @throws CausedException if the driver has another jar, and so is to be told nothing more
   */
  public int join(String executorId, String host) throws CausedException {
    String[] greeting = {Version.current(), executorId, host};
    // Release 0.1.0 cannot answer it.
    Object answer = ask(greeting, Object.class).exceptionally(failure -> "another release").join();
    if (answer instanceof Integer) {
      return (Integer) answer;
    }
    String detail = "it runs Multirail " + Version.current() + ", and the driver " + answer;
    throw new CausedException(Code.OTHER_VERSION, detail, "give both the same jar");
  }

  public void publish(Listing listing) {
    driver.send(Messages.encode(listing));
  }

  /** The lines that are in force. Blocks. */
  public List<Assignment> applicationFile() {
    List<?> lines = ask(Messages.Question.APPLICATION_FILE, List.class).join();
    return lines.stream()
        .map(Assignment.class::cast)
        .map(line -> new Assignment(line.key, line.value, "the driver's " + line.place))
        .collect(Collectors.toList());
  }

  /** Takes the report under the lock, so that an older one never overtakes a newer. */
  public synchronized void reportIfChanged(Supplier<ExecutorReport> current) {
    ExecutorReport now = current.get();
    byte[] report = Messages.encode(now);
    // Two tasks may have fetched just the same.
    if (!now.stages.isEmpty() || !Arrays.equals(report, lastReport)) {
      lastReport = report;
      driver.send(report);
    }
  }

  /** Completes when the driver has handled every message that reached it earlier. */
  public CompletableFuture<?> flush() {
    return ask(Messages.Question.FLUSH, Object.class);
  }

  @Override
  public CompletableFuture<News> since(int version) {
    return ask(version, News.class);
  }

  @Override
  public CompletableFuture<Listing> await(String executorId) {
    return ask(executorId, Listing.class);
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
