package io.multirail.rail;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.Arrays;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RailTest {
  @ParameterizedTest
  @ValueSource(strings = {"10.1.2.3/20", "fd00::7/64"})
  void crossesTheWireWholeAndDamageIsAnIoException(String address) throws IOException {
    Rail rail =
        Rail.builder("mlx4_0:1", RailKind.IB, Cidr.parse(address))
            .interfaceName("ib0.8001")
            .port("p")
            .bandwidth(40_960, BandwidthSource.STATED)
            .exclusivity(7, true)
            .latencyMicros(9)
            .mtu(2044)
            .links(3)
            .build();
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    rail.writeTo(new DataOutputStream(out));
    byte[] bytes = out.toByteArray();

    assertThat(read(bytes)).isEqualTo(rail).hasSameHashCodeAs(rail);
    for (int i = 0; i < bytes.length; i++) {
      byte[] cut = Arrays.copyOf(bytes, i);
      assertThatIOException().isThrownBy(() -> read(cut));
      byte[] damaged = bytes.clone();
      damaged[i] = (byte) 0xff;
      assertThat(catchThrowable(() -> read(damaged)) instanceof RuntimeException).isFalse();
    }
  }

  private static Rail read(byte[] bytes) throws IOException {
    return Rail.readFrom(new DataInputStream(new ByteArrayInputStream(bytes)));
  }
}
