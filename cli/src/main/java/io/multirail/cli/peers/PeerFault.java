package io.multirail.cli.peers;

/** How a peer falls short of the others or of a demand. The fields are JSON members. */
public final class PeerFault {
  public final String check;
  public final String peer;
  public final String detail;
  public final String fix;

  PeerFault(String check, String peer, String detail, String fix) {
    this.check = check;
    this.peer = peer;
    this.detail = detail;
    this.fix = fix;
  }

  @Override
  public String toString() {
    return "Odd: " + peer + ": " + detail + ". Fix: " + fix + ".";
  }
}
