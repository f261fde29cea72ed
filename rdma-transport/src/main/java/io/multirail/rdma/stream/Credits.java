package io.multirail.rdma.stream;

import java.net.ProtocolException;

/** The receives that the peer has posted and this end has not used, in order. */
final class Credits {
  private int count = Stream.SMALL_RECEIVES;

  /** Which are large, the next in the lowest bit. */
  private long large;

  /** How many must be used up before the peer has its recalled buffers back. */
  private int recalled;

  void add(Header header) throws ProtocolException {
    if (count + header.grants > Stream.MAX_RECEIVES
        || Long.SIZE - Long.numberOfLeadingZeros(header.largeGrants) > header.grants) {
      throw new ProtocolException("the peer grants more receives than it can have posted");
    }
    large |= header.largeGrants << count;
    count += header.grants;
    if (header.recall) {
      recalled = Long.SIZE - Long.numberOfLeadingZeros(large);
    }
  }

  /** The last credit is kept for a message that grants some, or both ends could run out. */
  boolean allow(boolean granting) {
    return count > (granting ? 0 : 1);
  }

  boolean nextIsLarge() {
    return (large & 1) != 0;
  }

  boolean hasLarge() {
    return large != 0;
  }

  boolean areRecalled() {
    return recalled > 0;
  }

  void use() {
    count--;
    large >>>= 1;
    recalled = Math.max(0, recalled - 1);
  }
}
