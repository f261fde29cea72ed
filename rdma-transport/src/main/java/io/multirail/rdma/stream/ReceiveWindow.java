package io.multirail.rdma.stream;

/** Decides which receives to post, and when to tell the peer of them or ask for them back. */
final class ReceiveWindow {
  /** Low enough that one grant cannot provoke another for ever. */
  private static final int LOW_CREDITS = Stream.SMALL_RECEIVES / 2;

  private final Buffers buffers;

  /** All that a listener sends was asked for. A dialler may be anyone. */
  private final boolean trustsBacklog;

  /** The newest receives, of which the peer has not heard; the first in the lowest bit. */
  private int ungranted;

  private long largeUngranted;

  /** Asked of the peer and not yet here. Hints are rough, so some of it may never come. */
  private long askedBytes;

  /** The same, since the stream last fell quiet. */
  private long freshBytes;

  private int peerBacklogBytes;

  /** Large replies are due, which the peer keeps out of small receives if it can. */
  private boolean bulk;

  private boolean busy;
  private boolean recallDue;
  private boolean recallUnanswered;

  /** Takes the first receives, which the peer assumes without a grant. */
  ReceiveWindow(Buffers buffers, boolean connector) {
    this.buffers = buffers;
    trustsBacklog = connector;
    for (int i = 0; i < Stream.SMALL_RECEIVES; i++) {
      buffers.takeSmall();
    }
  }

  void expect(long bytes) {
    askedBytes += bytes;
    freshBytes += bytes;
    bulk |= bytes > Stream.BULK_BYTES;
    busy = true;
    recallDue = false;
  }

  void onReceived(int payloadBytes, int backlogBytes) {
    askedBytes = Math.max(0, askedBytes - payloadBytes);
    freshBytes = Math.max(0, freshBytes - payloadBytes);
    peerBacklogBytes = backlogBytes;
    busy |= backlogBytes > 0 || payloadBytes > Stream.FIRST_BYTES;
    recallUnanswered = false;
  }

  /** A posted receive cannot be withdrawn, so after a quiet tick the peer is asked to use it up. */
  void tick() {
    if (!busy) {
      freshBytes = 0;
      recallDue = buffers.largeInUse() > 0 && !recallUnanswered;
    }
    busy = false;
  }

  /** Takes the buffers to post next; a large message carries {@code largePayloadBytes}. */
  void refill(int largePayloadBytes) {
    long readyBytes = trustsBacklog ? peerBacklogBytes : Math.min(askedBytes, peerBacklogBytes);
    // A hint that came with its reply's first bytes is that much too large.
    long aheadBytes = freshBytes > Stream.SMALL_PAYLOAD_BYTES ? freshBytes : 0;
    bulk = readyBytes > Stream.BULK_BYTES || (bulk && Math.max(readyBytes, aheadBytes) > 0);
    while (lacks(readyBytes, largePayloadBytes) && buffers.takeLarge() != null) {
      largeUngranted |= 1L << ungranted++;
    }
    while (lacks(aheadBytes, largePayloadBytes) && buffers.takeLargeAhead() != null) {
      largeUngranted |= 1L << ungranted++;
    }
    if (peerBacklogBytes > Stream.BULK_BYTES
        && buffers.largeInUse() == 0
        && buffers.takeSpareLarge() != null) {
      largeUngranted |= 1L << ungranted++;
    }
    while (buffers.inUse() < Stream.SMALL_RECEIVES) {
      // The end of a reply would be copied out of a small one.
      if (bulk && aheadBytes > 0 && buffers.takeSpareLarge() != null) {
        largeUngranted |= 1L << ungranted;
      } else {
        buffers.takeSmall();
      }
      ungranted++;
    }
  }

  boolean hasGrants() {
    return ungranted > 0;
  }

  /** Whether the peer needs a message even if there are no bytes to carry it. */
  boolean mustSpeak() {
    int granted = buffers.inUse() - ungranted;
    return recallDue || granted <= LOW_CREDITS || (largeUngranted != 0 && ungranted * 3 >= granted);
  }

  void grantIn(Header header) {
    header.grants = ungranted;
    header.largeGrants = largeUngranted;
    header.recall = recallDue;
    recallUnanswered |= recallDue;
    ungranted = 0;
    largeUngranted = 0;
    recallDue = false;
  }

  private boolean lacks(long wantedBytes, int largePayloadBytes) {
    return buffers.inUse() < Stream.MAX_RECEIVES && capacityBytes(largePayloadBytes) < wantedBytes;
  }

  private long capacityBytes(int largePayloadBytes) {
    int small = bulk ? 0 : buffers.inUse() - buffers.largeInUse();
    return (long) buffers.largeInUse() * largePayloadBytes
        + (long) small * Stream.SMALL_PAYLOAD_BYTES;
  }
}
