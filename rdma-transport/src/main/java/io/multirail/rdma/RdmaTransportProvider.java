package io.multirail.rdma;

import io.multirail.config.Keys;
import io.multirail.config.RdmaBinding;
import io.multirail.config.Settings;
import io.multirail.rail.RailKind;
import io.multirail.rdma.builtin.BuiltinBinding;
import io.multirail.rdma.disni.DisniBinding;
import io.multirail.rdma.pool.Memlock;
import io.multirail.rdma.pool.PinBudget;
import io.multirail.rdma.pool.PinLimit;
import io.multirail.rdma.pool.PinShares;
import io.multirail.rdma.verbs.Binding;
import io.multirail.security.Security;
import io.multirail.transport.PinAccount;
import io.multirail.transport.Transport;
import io.multirail.transport.TransportProvider;
import java.io.IOException;
import java.nio.file.Path;

/** Drives InfiniBand, RoCE and iWARP rails. */
public final class RdmaTransportProvider implements TransportProvider {
  private static final Path PROCESS = Path.of("/proc/self");

  @Override
  public boolean drives(RailKind kind) {
    return kind.isRdma();
  }

  @Override
  public Transport create(Settings settings, Security security, PinAccount pins)
      throws IOException {
    Binding binding = isDisni(settings) ? DisniBinding.load() : BuiltinBinding.load();
    return create(binding, Memlock.of(PROCESS), Memlock.pageBytes(PROCESS), settings, pins);
  }

  static Transport create(
      Binding binding, long memlockBytes, int pageBytes, Settings settings, PinAccount pins)
      throws IOException {
    PinLimit limit =
        new PinLimit(memlockBytes, settings.get(Keys.RDMA_MAX_PINNED), pins.limitBytes);
    // DiSNI gets no surplus: its buffers are direct memory, which only the collector frees.
    PinShares shares =
        isDisni(settings) ? PinShares.of(limit.bytes).withoutSurplus() : PinShares.of(limit.bytes);
    PinBudget budget =
        new PinBudget(limit, shares, settings.get(Keys.SLICE_SIZE), pageBytes, pins.onChange);
    return new RdmaTransport(binding, budget, new Tuning(settings));
  }

  private static boolean isDisni(Settings settings) {
    return settings.get(Keys.RDMA_BINDING) == RdmaBinding.DISNI;
  }
}
