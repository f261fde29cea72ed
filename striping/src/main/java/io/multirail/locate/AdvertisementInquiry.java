package io.multirail.locate;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.stream.Collectors.joining;

import io.multirail.wire.Advertisement;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Future;

/**
 * Asks the ports on which a service may advertise, and takes the first answer. The questions
 * overlap, since another program on one of the ports waits in silence for a request of its own.
 */
final class AdvertisementInquiry {
  /** Spares the next port a connection wherever the first one answers. */
  private static final long HEAD_START_MILLIS = 20;

  private final Executor threads;
  private final Duration patience;

  AdvertisementInquiry(Executor threads, Duration patience) {
    this.threads = threads;
    this.patience = patience;
  }

  /** Throws a {@link SocketTimeoutException} if every port was silent. */
  Advertisement ask(String host, List<Integer> ports) throws IOException {
    CompletionService<Advertisement> answers = new ExecutorCompletionService<>(threads);
    List<Socket> asked = new ArrayList<>();
    List<Throwable> failures = new ArrayList<>();
    try {
      while (failures.size() < ports.size()) {
        if (asked.size() < ports.size()) {
          InetSocketAddress address = new InetSocketAddress(host, ports.get(asked.size()));
          Socket socket = new Socket();
          asked.add(socket);
          Future<?> unused =
              answers.submit(() -> AdvertisementPort.ask(socket, address, patience).rails);
        }
        Future<Advertisement> next =
            asked.size() < ports.size()
                ? answers.poll(HEAD_START_MILLIS, MILLISECONDS)
                : answers.take();
        try {
          if (next != null) {
            return next.get();
          }
        } catch (ExecutionException e) {
          failures.add(Objects.requireNonNull(e.getCause()));
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Stopped asking " + host + " for its rails");
    } finally {
      asked.forEach(AdvertisementPort::closeQuietly);
    }
    String why = failures.stream().map(Throwable::getMessage).collect(joining(". "));
    throw failures.stream().allMatch(SocketTimeoutException.class::isInstance)
        ? new SocketTimeoutException(why)
        : new IOException(why, failures.get(0));
  }
}
