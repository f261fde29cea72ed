package io.multirail.rdma;

import io.multirail.config.Keys;
import io.multirail.config.RdmaBinding;
import io.multirail.config.Settings;
import io.multirail.rail.RailKind;
import io.multirail.rdma.builtin.BuiltinBinding;
import io.multirail.rdma.disni.DisniBinding;
import io.multirail.rdma.pool.Memlock;
import io.multirail.rdma.pool.PinBudget;
import io.multirail.rdma.verbs.Binding;
import io.multirail.security.Security;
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
  public Transport create(Settings settings, Security security) throws IOException {
    boolean disni = settings.get(Keys.RDMA_BINDING) == RdmaBinding.DISNI;
    Binding binding = disni ? DisniBinding.load() : BuiltinBinding.load();
    long stated = settings.get(Keys.RDMA_MAX_PINNED);
    long working = Math.max(PinBudget.USUAL_WORKING_BYTES, disni ? stated : stated / 2);
    // DiSNI gets no surplus: its buffers are direct memory, which only the collector frees.
    long unstated = disni ? working : Long.MAX_VALUE;
    PinBudget budget =
        new PinBudget(
            Memlock.of(PROCESS),
            stated == 0 ? unstated : stated,
            working,
            settings.get(Keys.SLICE_SIZE),
            Memlock.pageBytes(PROCESS));
    return new RdmaTransport(binding, budget, new Tuning(settings));
  }
}
