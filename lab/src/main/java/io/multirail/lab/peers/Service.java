package io.multirail.lab.peers;

/** Where the serving process is reached. */
public final class Service {
  public static final int STOCK_PORT = 7337;

  /** Spark keeps a connection per address, so the serving host must answer to all of these. */
  public static final String PEER_SUBNET = "10.200.0.0/16";

  private static final int PEERS_PER_OCTET = 250;

  private Service() {}

  static String addressOf(int peer) {
    return "10.200." + peer / PEERS_PER_OCTET + "." + (peer % PEERS_PER_OCTET + 1);
  }
}
