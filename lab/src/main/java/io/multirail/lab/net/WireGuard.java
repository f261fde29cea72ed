package io.multirail.lab.net;

import io.multirail.lab.Await;
import io.multirail.lab.Running;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Node-to-node WireGuard: hosts keep their addresses, and a rule with its own table sends the peers
 * through a tunnel.
 */
public final class WireGuard {
  public static final String DEVICE = "wg0";
  private static final int UDP_PORT = 51_820;
  private static final Duration LIMIT = Duration.ofSeconds(30);

  private WireGuard() {}

  /** Over the NIC of that name on each host. No traffic enters until {@link #divert}. */
  public static void connect(List<Host> hosts, String nicName) {
    Map<Host, String> publicKeys = new HashMap<>();
    for (Host host : hosts) {
      // Its control socket goes by the device's name, and the hosts share a file system.
      host.command("mount", "-t", "tmpfs", "tmpfs", "/run").output(LIMIT);
      Running daemon = host.command("wireguard-go", "--foreground", DEVICE).start();
      host.lab().onClose(daemon::close);
      Await.until(
          "WireGuard starts",
          LIMIT,
          () -> host.command("wg", "show", DEVICE).run(LIMIT).exitCode() == 0);
      publicKeys.put(
          host, host.command("sh", "-c", "wg genkey | tee wg.key | wg pubkey").output(LIMIT));
      host.command(
              "wg", "set", DEVICE, "private-key", "wg.key", "listen-port", UDP_PORT, "fwmark", 1)
          .output(LIMIT);
      host.configure("ip link set " + DEVICE + " mtu 8900 up");
    }
    for (Host host : hosts) {
      for (Host peer : hosts) {
        if (!peer.equals(host)) {
          String address = peer.nic(nicName).address();
          host.command(
                  "wg",
                  "set",
                  DEVICE,
                  "peer",
                  Objects.requireNonNull(publicKeys.get(peer)),
                  "endpoint",
                  address + ":" + UDP_PORT,
                  "allowed-ips",
                  address)
              .output(LIMIT);
          host.configure("ip route add " + address + " dev " + DEVICE + " table 100");
        }
      }
    }
    for (int i = 0; i < hosts.size(); i++) {
      for (Host peer : hosts.subList(0, i)) {
        shakeHands(hosts.get(i), Objects.requireNonNull(publicKeys.get(peer)));
      }
    }
  }

  /** Left to the first packets, both ends may begin at once. They then try again only after 5 s. */
  private static void shakeHands(Host host, String peerKey) {
    host.command("wg", "set", DEVICE, "peer", peerKey, "persistent-keepalive", 1).output(LIMIT);
    Await.until(
        "WireGuard has a session",
        LIMIT,
        () ->
            !host.command("wg", "show", DEVICE, "latest-handshakes")
                .output(LIMIT)
                .contains(peerKey + "\t0"));
    host.command("wg", "set", DEVICE, "peer", peerKey, "persistent-keepalive", "off").output(LIMIT);
  }

  public static void divert(List<Host> hosts, boolean intoTunnel) {
    hosts.forEach(
        host ->
            host.configure(
                "ip rule "
                    + (intoTunnel ? "add" : "delete")
                    + " not fwmark 1 lookup 100 pref 100"));
  }
}
