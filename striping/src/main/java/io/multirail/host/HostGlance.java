package io.multirail.host;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InterfaceAddress;
import java.net.NetworkInterface;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A few facts that change whenever a port comes, goes or is renumbered. A whole scan reads
 * thousands of files, some of which ask a card's firmware.
 */
final class HostGlance {
  private static final Path NET = Path.of("/sys/class/net");
  private static final Path RDMA = Path.of("/sys/class/infiniband");

  private HostGlance() {}

  static Map<String, List<Object>> take() throws IOException {
    try {
      return read();
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }

  private static Map<String, List<Object>> read() throws IOException {
    Map<String, List<Object>> facts = new HashMap<>();
    for (NetworkInterface nic : HostAddresses.interfaces()) {
      // A container host has hundreds of interfaces with only a link-local address.
      if (nic.inetAddresses().anyMatch(address -> !address.isLinkLocalAddress())) {
        List<InterfaceAddress> addresses = nic.getInterfaceAddresses();
        List<Object> own = new ArrayList<>(addresses);
        own.add(nic.getIndex());
        for (String file : List.of("carrier", "carrier_changes", "mtu")) {
          own.add(KernelFiles.text(NET.resolve(nic.getName()).resolve(file)));
        }
        facts.put(nic.getName(), own);
      }
    }
    for (Path device : KernelFiles.list(RDMA)) {
      for (Path port : KernelFiles.list(device.resolve("ports"))) {
        facts.put(port.toString(), List.of(KernelFiles.text(port.resolve("state"))));
      }
    }
    return facts;
  }
}
