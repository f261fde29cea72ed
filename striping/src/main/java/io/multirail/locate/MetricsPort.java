package io.multirail.locate;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toList;

import com.sun.net.httpserver.HttpServer;
import io.multirail.engine.Daemons;
import io.multirail.engine.Engine;
import io.multirail.status.RailSeries;
import io.multirail.status.RailSnapshot;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Gives a node service's rails to Prometheus, so that a cable's state outlives the jobs. */
final class MetricsPort implements AutoCloseable {
  private static final int MAX_THREADS = 8;

  private final HttpServer server;

  /** A caller that dawdles holds one of these, and beyond them callers are hung up on. */
  private final ExecutorService threads =
      new ThreadPoolExecutor(
          0, MAX_THREADS, 1, TimeUnit.MINUTES, new SynchronousQueue<>(), new Daemons("metrics"));

  MetricsPort(InetSocketAddress address, String host, Engine engine) throws IOException {
    server = HttpServer.create(address, 0);
    server.createContext(
        "/metrics",
        exchange -> {
          RailSeries series = new RailSeries("host", host);
          series.rails(
              Map.of("", engine.rails().stream().filter(RailSnapshot::matters).collect(toList())));
          byte[] text = series.toString().getBytes(UTF_8);
          exchange.getResponseHeaders().set("Content-Type", RailSeries.CONTENT_TYPE);
          exchange.sendResponseHeaders(200, text.length);
          try (OutputStream out = exchange.getResponseBody()) {
            out.write(text);
          }
        });
    server.setExecutor(threads);
    server.start();
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }
}
