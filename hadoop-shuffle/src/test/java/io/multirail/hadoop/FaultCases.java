package io.multirail.hadoop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.multirail.config.SettingsException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.hadoop.mapred.ShuffleHandler;
import org.apache.hadoop.mapred.TaskAttemptID;
import org.apache.hadoop.mapred.TaskCompletionEvent;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FaultCases extends WithNodes {
  @Test
  void stockAndMultirailNodesServeOneJob() throws Exception {
    set("fallback", "true");
    addMap(startNode(), 100);
    TestNode stock = startNode(ShuffleHandler::new);
    for (int map = 0; map < 25; map++) { // More than Hadoop takes from a host at once.
      addMap(stock, 10);
    }

    shuffle(1, 25);

    assertThat(reducer.counter("BYTES_OVER_HTTP")).isBetween(250_000L, 260_000L);
    assertThat(reducer.counters.getCounter(TaskCounter.FAILED_SHUFFLE)).isZero();
  }

  @Test
  void aPortThatNeverAnswersLeadsToHttp() throws Exception {
    set("fallback", "true");
    set("stallTimeout", "100ms");
    TestNode stock = startNode(ShuffleHandler::new);
    addMap(stock, 10);
    try (ServerSocket mute =
        new ServerSocket(stock.port + 1, 1, InetAddress.getLoopbackAddress())) {
      shuffle(0, 1);
    }
  }

  @Test
  void aReducerWithoutRailsUsesHttp() throws Exception {
    addMap(startNode(), 10);
    set("fallback", "true");
    set("exclude", "127.0.0.0/8");

    shuffle(0, 1);
  }

  @Test
  void withFallbackOffAStockNodeFailsTheReducerAndSaysWhy() throws Exception {
    TestNode stock = startNode(ShuffleHandler::new);
    addMap(stock, 10);

    assertThatIOException()
        .isThrownBy(() -> reducer.run(new MultirailShuffle<>()))
        .withMessageContaining("mapreduce.shuffle.multirail.fallback is false")
        .withMessageContaining("No Multirail server answers at /127.0.0.1:" + (stock.port + 1));
    assertThat(reducer.counter("MAPS_OVER_HTTP")).isZero();
  }

  @ParameterizedTest
  @CsvSource({"lost,false", "damaged,false", "damaged,true"})
  void aBadOutputIsReportedAndItsNextAttemptTaken(String fault, String fallback) throws Exception {
    set("fallback", fallback);
    TestNode node = startNode();
    addMap(node, 100);
    addMap(node, 100);
    TaskAttemptID bad = addMap(node, 100);
    Path file = node.directory.fileOf(bad);
    if (fault.equals("lost")) {
      Files.delete(file);
    } else {
      byte[] bytes = Files.readAllBytes(file);
      bytes[bytes.length / 2] ^= 1;
      Files.write(file, bytes);
    }
    TestNode other = startNode();
    reducer.onReportedFailure =
        () -> {
          reducer.hear(bad, TaskCompletionEvent.Status.OBSOLETE, node);
          try {
            runMap(other, 2, 1, 100);
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        };

    shuffle(3, 0);

    assertThat(reducer.reportedFailures).containsExactly(bad);
    assertThat(reducer.counters.getCounter(TaskCounter.FAILED_SHUFFLE)).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"true", "false"})
  void aRestartInMidOutputGoesOnOverTheNewRails(String fallback) throws Exception {
    set("fallback", fallback);
    set("stallTimeout", "200ms");
    conf.setBoolean("yarn.nodemanager.recovery.enabled", true);
    conf.setInt(MRJobConfig.SHUFFLE_FETCH_RETRY_INTERVAL_MS, 50);
    conf.setLong(MRJobConfig.REDUCE_MEMORY_TOTAL_BYTES, 8 << 20); // To disk, reporting progress.
    TestNode node = startNode();
    addMap(node, 12_000);
    AtomicBoolean stopped = new AtomicBoolean();
    AtomicBoolean restarted = new AtomicBoolean();
    Runnable restart =
        () -> {
          restarted.set(true);
          node.start();
        };
    reducer.onProgress =
        () -> {
          if (Thread.currentThread().getName().contains("copier") && !stopped.getAndSet(true)) {
            node.close();
            CompletableFuture.delayedExecutor(300, TimeUnit.MILLISECONDS).execute(restart);
          }
        };

    shuffle(1, 0);

    assertThat(restarted).as("the copy had to wait for the restart").isTrue();
    assertThat(reducer.counter("FAILOVERS")).as("a restart is no rail's fault").isZero();
    assertThat(reducer.reportedFailures).isEmpty();
  }

  @Test
  void aMisspeltSettingStopsNodeAndReducer() {
    set("fallbak", "true");

    assertThatThrownBy(this::startNode).hasMessageContaining("multirail.fallback");
    assertThatThrownBy(() -> reducer.run(new MultirailShuffle<>()))
        .isInstanceOf(SettingsException.class);
  }
}
