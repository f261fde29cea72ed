package io.multirail.locate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.multirail.config.Settings;
import io.multirail.wire.Advertisement;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class ServiceDirectoryTest {
  private final Queue<Runnable> lookUps = new ArrayDeque<>();
  private Advertisement running = newProcess();
  private long nowNanos;
  private final ServiceDirectory directory =
      new ServiceDirectory(this::ask, lookUps::add, () -> nowNanos);

  @Test
  void callersShareOneLookUpAndItsAnswerIsKept() {
    var first = directory.find("a", 1);
    var second = directory.find("a", 1);
    assertThat(first.cancel(true)).isTrue();
    lookUps.remove().run();

    assertThat(second).isCompletedWithValue(running);
    assertThat(directory.find("a", 1)).isCompletedWithValue(running);
    assertThat(lookUps).isEmpty();
    assertThat(directory.find("a", 2)).isNotDone();
  }

  @Test
  void aHostWithoutTheServiceHoldsUpOnlyTheFirstCaller() {
    running = null;
    var first = directory.find("a", 1);
    lookUps.remove().run();
    assertThatThrownBy(first::join).hasRootCauseMessage("nobody at a:1");
    assertThat(directory.find("a", 1)).isCompletedExceptionally();
    assertThat(lookUps).isEmpty();

    running = newProcess();
    nowNanos += Duration.ofSeconds(1).toNanos();
    assertThat(directory.find("a", 1)).isCompletedExceptionally();
    lookUps.remove().run();
    assertThat(directory.find("a", 1)).isCompletedWithValue(running);
  }

  @Test
  void aRestartedServiceIsFoundOnceHoweverManyNotice() {
    Advertisement old = running;
    assertThat(directory.find("a", 1)).isNotDone();
    lookUps.remove().run();
    running = newProcess();

    directory.invalidate(old);
    var fresh = directory.find("a", 1);
    lookUps.remove().run();
    directory.invalidate(old);

    assertThat(fresh).isCompletedWithValue(running);
    assertThat(directory.find("a", 1)).isCompletedWithValue(running);
  }

  @Test
  void asksNextToTheStockPortUnlessToldOtherwise() throws IOException {
    try (var port =
        new AdvertisementPort(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
            () -> new ServerFacts(running, "0.2.0", List.of(), false))) {
      var byDefault = new ServiceDirectory(Settings.of(Map.of()), Duration.ofMinutes(1));
      var stated =
          new ServiceDirectory(
              Settings.of(Map.of("servicePort", "" + port.port())), Duration.ofMinutes(1));

      assertThat(byDefault.find("127.0.0.1", port.port() - 1).join()).isEqualTo(running);
      assertThat(stated.find("127.0.0.1", 1).join()).isEqualTo(running);
    }
  }

  private Advertisement ask(String host, int stockPort) throws IOException {
    if (running == null) {
      throw new IOException("nobody at " + host + ":" + stockPort);
    }
    return running;
  }

  private static Advertisement newProcess() {
    return new Advertisement(UUID.randomUUID(), "service", Map.of());
  }
}
