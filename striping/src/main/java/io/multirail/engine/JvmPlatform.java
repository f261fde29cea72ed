package io.multirail.engine;

import io.multirail.host.HostSensor;
import io.multirail.host.ThisHost;
import io.multirail.live.Platform;
import io.multirail.transport.TransportProvider;
import java.util.List;
import java.util.ServiceLoader;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** The real clock, threads, host and transports. */
final class JvmPlatform implements Platform {
  private final List<ThreadPoolExecutor> pools = new CopyOnWriteArrayList<>();
  private final List<ScheduledExecutorService> timers = new CopyOnWriteArrayList<>();

  private final Iterable<TransportProvider> transports;

  JvmPlatform() {
    this(ServiceLoader.load(TransportProvider.class, TransportProvider.class.getClassLoader()));
  }

  JvmPlatform(Iterable<TransportProvider> transports) {
    this.transports = transports;
  }

  @Override
  public long nanoTime() {
    return System.nanoTime();
  }

  @Override
  public UUID newProcessId() {
    return UUID.randomUUID();
  }

  @Override
  public Executor pool(String job, int threads) {
    ThreadPoolExecutor pool =
        new ThreadPoolExecutor(
            threads, threads, 60, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), new Daemons(job));
    pool.allowCoreThreadTimeOut(true);
    pools.add(pool);
    return pool;
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // The tasks neither end nor throw.
  public Timer timer(String job) {
    ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor(new Daemons(job));
    timers.add(thread);
    return (task, nanos) -> thread.scheduleWithFixedDelay(task, nanos, nanos, TimeUnit.NANOSECONDS);
  }

  @Override
  public HostSensor host() {
    return new ThisHost();
  }

  @Override
  public Iterable<TransportProvider> transports() {
    return transports;
  }

  @Override
  public void close() {
    timers.forEach(ScheduledExecutorService::shutdown);
    pools.forEach(pool -> pool.setKeepAliveTime(1, TimeUnit.NANOSECONDS));
  }
}
