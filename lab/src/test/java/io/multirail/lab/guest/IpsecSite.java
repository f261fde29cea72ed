package io.multirail.lab.guest;

import static io.multirail.lab.guest.End.ROCE_1A;
import static io.multirail.lab.guest.End.ROCE_1B;

import io.multirail.lab.Command;
import io.multirail.lab.Running;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Puts the first rail's subnet under IPsec, and captures what crosses any cable outside it. The
 * policy names TCP, since Soft-RoCE's packets meet policies where a card's would not.
 */
final class IpsecSite implements AutoCloseable {
  private static final String KEY = "0x000102030405060708090a0b0c0d0e0f10111213";
  private static final List<List<End>> DIRECTIONS =
      List.of(List.of(ROCE_1A, ROCE_1B), List.of(ROCE_1B, ROCE_1A));
  private static final Pattern BYTES = Pattern.compile("(\\d+)\\(bytes\\), \\d+\\(packets\\)");

  private final Path capture;
  private final Running tcpdump;

  IpsecSite(Path folder) {
    int table = 50;
    for (List<End> ends : DIRECTIONS) {
      String from = ends.get(0).address();
      String to = ends.get(1).address();
      End.run(
          "ip xfrm state add src %s dst %s proto esp spi %d aead rfc4106(gcm(aes)) %s 128"
              .formatted(from, to, 256 + ++table, KEY));
      // Both ends are on this host, so a socket that is bound to neither needs telling too.
      End.run(
          "ip route replace %s dev %s src %s table %d"
              .formatted(to, ends.get(0).interfaceName(), from, table));
      End.run("ip rule add pref 11 iif lo from 0.0.0.0/32 to %s lookup %d".formatted(to, table));
    }
    for (String direction : List.of("out", "in")) {
      End.run(
          "ip xfrm policy add src 10.77.1.0/24 dst 10.77.1.0/24 proto tcp dir "
              + direction
              + " tmpl proto esp");
    }
    capture = folder.resolve("clear.pcap");
    // Group traffic is the kernel's own, and what the host sends to itself crosses no cable.
    String filter =
        "(ip or ip6) and not esp and not net 127.0.0.0/8 and not ip6 dst net ff00::/8 and not dst net 224.0.0.0/4 and (ip6 or ip[12:4] != ip[16:4])";
    tcpdump = Command.of("tcpdump", "-Z", "root", "-U", "-i", "any", "-w", capture, filter).start();
    tcpdump.awaitLine(line -> line.contains("listening on"), End.PATIENCE);
  }

  /** By the kernel's count, which has each byte twice: going in, and coming out. */
  long encryptedBytes() {
    return BYTES
            .matcher(End.run("ip -s xfrm state"))
            .results()
            .mapToLong(match -> Long.parseLong(match.group(1)))
            .sum()
        / 2;
  }

  long capturedClearBytes() {
    return capture.toFile().length();
  }

  @Override
  public void close() {
    tcpdump.close();
    End.run("ip xfrm policy flush");
    End.run("ip xfrm state flush");
    DIRECTIONS.forEach(ends -> End.run("ip rule delete pref 11"));
  }
}
