package io.multirail.transport;

import io.multirail.config.Settings;
import io.multirail.rail.RailKind;
import io.multirail.security.Security;
import java.io.IOException;

/** Makes a transport. The engine finds providers with {@link java.util.ServiceLoader}. */
public interface TransportProvider {
  boolean drives(RailKind kind);

  /**
   * Called at most once per engine, and only if it has a rail that this provider drives.
   *
   * @throws IOException if the transport cannot run here; the message names the cause and the fix
   */
  Transport create(Settings settings, Security security, PinAccount pins) throws IOException;
}
