package io.multirail.rdma;

import io.multirail.rail.RailKind;
import io.multirail.rdma.verbs.CmEvent;
import io.multirail.rdma.verbs.Device;
import io.multirail.rdma.verbs.Resources;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** A port's listening ids. Only the rail's thread calls it, except where noted. */
final class PortListeners {
  /** A number that is free for TCP may be taken on the card. */
  private static final int TRIES_FOR_ANY_PORT = 8;

  private final RailLoop rail;
  private final Device device;
  private final Map<Long, Consumer<CmEvent>> byId = new HashMap<>();
  private final Map<InetAddress, Resources> byAddress = new ConcurrentHashMap<>();
  private boolean released;

  PortListeners(RailLoop rail, Device device) {
    this.rail = rail;
    this.device = device;
  }

  /** Returns the bound port. {@code onRequest} owns the id of each connection request. */
  int listen(InetAddress address, int port, Consumer<CmEvent> onRequest) throws IOException {
    if (rail.rail.kind != RailKind.IWARP) {
      return listenOnCard(address, port, onRequest);
    }
    // Without iwpmd, an iWARP card does not know TCP's ports, and would take their packets.
    for (int tries = 1; ; tries++) {
      try {
        int free;
        try (ServerSocket probe = new ServerSocket(port, 1, address)) {
          free = probe.getLocalPort();
        }
        int bound = listenOnCard(address, free, onRequest);
        keepFromTcp(address, bound);
        return bound;
      } catch (BindException e) {
        if (port != 0 || tries == TRIES_FOR_ANY_PORT) {
          throw e;
        }
      }
    }
  }

  void onRequest(CmEvent event) {
    byId.getOrDefault(event.listenerId, stray -> device.destroy(stray.id)).accept(event);
  }

  void release(InetAddress address) {
    Resources held = byAddress.remove(address);
    if (held != null) {
      held.close();
    }
    released = true;
  }

  void releaseAll() {
    List.copyOf(byAddress.keySet()).forEach(this::release);
  }

  /** Any thread may ask. */
  boolean hasOneAt(InetAddress address) {
    return byAddress.containsKey(address);
  }

  /** Whether the port's pinned memory could go to other rails. */
  boolean areAllReleased() {
    return released && byId.isEmpty();
  }

  private int listenOnCard(InetAddress address, int port, Consumer<CmEvent> onRequest)
      throws IOException {
    long id = device.bind(address, port);
    try {
      rail.tuning.applyTo(device, id, rail.rail.kind);
      int bound = device.listen(id);
      byId.put(id, onRequest);
      heldAt(address)
          .add(
              () -> {
                byId.remove(id);
                device.destroy(id);
              });
      released = false;
      return bound;
    } catch (IOException e) {
      device.destroy(id);
      throw e;
    }
  }

  private void keepFromTcp(InetAddress address, int port) {
    try {
      heldAt(address).add(new ServerSocket(port, 1, address));
    } catch (IOException alreadyHeld) {
      // Soft-iWARP or iwpmd has taken the TCP port itself.
    }
  }

  private Resources heldAt(InetAddress address) {
    return byAddress.computeIfAbsent(address, any -> new Resources());
  }
}
