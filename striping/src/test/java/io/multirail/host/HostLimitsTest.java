package io.multirail.host;

import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.config.Settings;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HostLimitsTest {
  private static final Settings DEFAULTS = Settings.of(Map.of());

  @ParameterizedTest
  @ValueSource(longs = {4_096, 20_000, 65_536, 1 << 20})
  void aQuarterOfTheDescriptorsIsLeftToTheHostProgram(long descriptors) {
    HostLimits limits = new HostLimits(DEFAULTS, descriptors, 28_232, 16);

    assertThat(
            limits.outgoingConnections()
                + limits.acceptedConnections()
                + 2L * limits.passingConnections()
                + limits.openFiles())
        .isLessThanOrEqualTo(descriptors * 3 / 4);
  }

  @Test
  void fewTcpPortsLimitTheOutgoingConnections() {
    assertThat(new HostLimits(DEFAULTS, 1 << 20, 2_000, 16).outgoingConnections()).isEqualTo(500);
  }

  @Test
  void settingsOverrideTheHost() {
    Settings stated =
        Settings.of(
            Map.of(
                "maxConnections",
                "100",
                "maxOpenFiles",
                "300",
                "diskThreads",
                "3",
                "tcp.threads",
                "5"));
    HostLimits limits = new HostLimits(stated, 1 << 20, 28_232, 256);

    assertThat(
            List.of(
                limits.outgoingConnections(),
                limits.acceptedConnections(),
                limits.openFiles(),
                limits.diskThreads(),
                limits.tcpThreads()))
        .containsExactly(100, 400, 300, 3, 5);
  }
}
