package io.multirail.hadoop;

import static java.util.Comparator.comparingInt;

import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Collections;
import java.util.List;
import javax.crypto.SecretKey;
import org.apache.hadoop.mapreduce.task.reduce.MapHost;

/**
 * Hadoop's own fetcher, driven host by host and never started as a thread. Hadoop 3.3 hides its
 * class, hence the reflection.
 */
final class HttpTransfer {
  private final Object fetcher;
  private final Method copyFromHost;
  private final Method shutDown;

  HttpTransfer(Reduction<?, ?> reduction, SecretKey secret, int number) {
    try {
      Class<?> type = Class.forName("org.apache.hadoop.mapreduce.task.reduce.Fetcher");
      Constructor<?> constructor =
          Collections.max(
              List.of(type.getDeclaredConstructors()),
              comparingInt(Constructor::getParameterCount));
      copyFromHost = type.getDeclaredMethod("copyFromHost", MapHost.class);
      shutDown = type.getDeclaredMethod("shutDown");
      constructor.setAccessible(true);
      copyFromHost.setAccessible(true);
      shutDown.setAccessible(true);
      fetcher =
          constructor.newInstance(
              reduction.conf,
              reduction.id,
              reduction.scheduler,
              reduction.merger,
              reduction.reporter,
              reduction.metrics,
              reduction.errors,
              secret,
              number);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("Hadoop's own fetcher cannot be made", e);
    }
  }

  /** Copies what the scheduler knows of the host, with Hadoop's retries and failure reports. */
  void copy(MapHost host) throws IOException {
    call(copyFromHost, host);
  }

  /** Ends a copy that another thread is making. */
  void stop() throws IOException {
    call(shutDown);
  }

  private void call(Method method, Object... arguments) throws IOException {
    try {
      method.invoke(fetcher, arguments);
    } catch (InvocationTargetException e) {
      throw new IOException("Hadoop's own fetcher failed", e.getCause());
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }
}
