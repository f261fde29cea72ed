package io.multirail.rdma.builtin;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import org.junit.jupiter.api.Test;

class BuiltinBindingTest {
  @Test
  void aJarWithoutTheHostsArchitectureNamesTheFix() {
    assertThatThrownBy(() -> BuiltinBinding.loadLibrary("linux-vax"))
        .isInstanceOf(IOException.class)
        .hasMessageContainingAll("no RDMA binding for linux-vax", "librdmacm-dev");
  }
}
