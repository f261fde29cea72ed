package io.multirail.hadoop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.awaitility.Awaitility.await;

import io.multirail.locate.AdvertisementPort;
import io.multirail.wire.Advertisement;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** A port that is taken, or rails that do not open, stop neither this handler nor another. */
class PortCases extends WithNodes {
  private static final int STOCK_PORT = 13_562;
  private static final int TEZ_PORT = 13_563;

  @Test
  void tezStartsFirst() throws Exception {
    try (ServerSocket tez = new ServerSocket(TEZ_PORT);
        TestNode node = nodeOnTheStockPort()) {
      node.begin(JOB);
      addMap(node, 10);

      shuffle(1, 0);
    }
  }

  @Test
  void tezStartsSecond() throws Exception {
    try (TestNode node = nodeOnTheStockPort();
        ServerSocket tez = new ServerSocket(TEZ_PORT)) {
      node.begin(JOB);
      addMap(node, 10);

      shuffle(1, 0);
    }
  }

  @Test
  void aConfiguredTezKeepsItsPortHoweverLateItStarts() throws Exception {
    conf.set("yarn.nodemanager.aux-services", "mapreduce_shuffle, tez_shuffle");
    try (TestNode node = nodeOnTheStockPort()) {
      node.begin(JOB);
      addMap(node, 10);
      try (ServerSocket tez = new ServerSocket(TEZ_PORT)) {
        shuffle(1, 0);
      }
    }
  }

  @Test
  void withoutAClashTheUsualPortAnswersAlsoAfterARestart() throws Exception {
    conf.setBoolean("yarn.nodemanager.recovery.enabled", true);
    conf.set("yarn.nodemanager.aux-services", "mapreduce_shuffle, tez_shuffle");
    conf.setInt("tez.shuffle.port", 13_999);
    TestNode node = nodeOnTheStockPort();
    try (node) {
      node.begin(JOB);
      assertThat(askUsualPort().rails()).hasSize(2);
    }
    node.start();
    try (node) {
      assertThatIOException().isThrownBy(PortCases::askUsualPort);
      await()
          .atMost(Duration.ofSeconds(60))
          .ignoreExceptions()
          .until(() -> askUsualPort().rails().size() == 2);
    }
  }

  @Test
  void theAdvertisementMovesToServicePort() throws Exception {
    set("servicePort", "19999");
    addMap(startNode(), 10);

    shuffle(1, 0);
  }

  @Test
  void aTakenServicePortLeavesHttp() throws Exception {
    set("servicePort", "19998");
    set("fallback", "true");
    set("stallTimeout", "100ms");
    try (ServerSocket other = new ServerSocket(19_998)) {
      addMap(startNode(), 10);

      shuffle(0, 1);
    }
  }

  @Test
  void railsThatCannotOpenLeaveHttp() throws Exception {
    set("fallback", "true");
    // Only the rails read this as the handler starts.
    conf.set("mapreduce.reduce.shuffle.read.timeout", "no number");
    TestNode node = startNode();
    conf.unset("mapreduce.reduce.shuffle.read.timeout");
    addMap(node, 10);

    shuffle(0, 1);
  }

  private TestNode nodeOnTheStockPort() throws IOException {
    return new TestNode(MultirailShuffleHandler::new, conf, root.resolve("node"), STOCK_PORT);
  }

  private static Advertisement askUsualPort() throws IOException {
    return AdvertisementPort.ask(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), STOCK_PORT + 1),
            Duration.ofSeconds(30))
        .rails;
  }
}
