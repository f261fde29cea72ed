package io.multirail.tcp;

import io.multirail.config.Settings;
import io.multirail.host.HostLimits;
import io.multirail.rail.RailKind;
import io.multirail.security.Encryption;
import io.multirail.security.Security;
import io.multirail.transport.PinAccount;
import io.multirail.transport.Transport;
import io.multirail.transport.TransportProvider;
import java.io.IOException;
import java.util.Optional;

/** Drives TCP rails, under TLS where encryption is demanded. */
public final class TcpTransportProvider implements TransportProvider {
  @Override
  public boolean drives(RailKind kind) {
    return kind == RailKind.TCP;
  }

  @Override
  public Transport create(Settings settings, Security security, PinAccount pins)
      throws IOException {
    Optional<Encryption> encryption = security.encryption();
    Tls tls = encryption.isPresent() ? new Tls(encryption.get()) : null;
    Tls offered =
        security.offersEncryption ? new Tls(new Encryption("A fetcher", null, null)) : null;
    return new TcpTransport(Sockets.best(), tls, offered, HostLimits.of(settings).tcpThreads());
  }
}
