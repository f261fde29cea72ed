package io.multirail.live;

import io.multirail.config.Settings;
import io.multirail.rail.RailKind;
import io.multirail.security.Encryption;
import io.multirail.security.Security;
import io.multirail.transport.PinAccount;
import io.multirail.transport.Transport;
import io.multirail.transport.TransportProvider;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** One engine's transports, each made when a rail first needs it. */
public final class Transports implements AutoCloseable {
  private final Settings atStart;
  private Settings settings;
  private final Security security;
  private final PinAccount pins;
  private final Iterable<TransportProvider> providers;
  private final Map<TransportProvider, Transport> made = new HashMap<>();
  private final Map<TransportProvider, IOException> broken = new HashMap<>();

  public Transports(
      Settings settings,
      Security security,
      PinAccount pins,
      Iterable<TransportProvider> providers) {
    this.pins = pins;
    this.providers = providers;
    this.atStart = settings;
    this.settings = settings;
    this.security = security;
  }

  /** Throws why rails of this kind cannot be used. */
  Transport driving(RailKind kind) throws IOException {
    Optional<Encryption> encryption = security.encryption();
    if (kind.isRdma() && encryption.isPresent()) {
      throw new IOException(
          encryption.get().demandedBy + " demands encryption, which only TCP rails have");
    }
    for (TransportProvider provider : providers) {
      if (provider.drives(kind)) {
        return madeBy(provider);
      }
    }
    throw new IOException("this build has no transport for " + kind);
  }

  void reconfigure(Settings next) {
    settings = next;
    made.values().forEach(transport -> transport.reconfigure(next));
  }

  @Override
  public void close() {
    made.values().forEach(Transport::close);
  }

  private Transport madeBy(TransportProvider provider) throws IOException {
    if (broken.containsKey(provider)) {
      throw broken.get(provider);
    }
    Transport transport = made.get(provider);
    if (transport == null) {
      try {
        transport = provider.create(atStart, security, pins);
        transport.reconfigure(settings);
      } catch (IOException e) {
        broken.put(provider, e);
        throw e;
      }
      made.put(provider, transport);
    }
    return transport;
  }
}
