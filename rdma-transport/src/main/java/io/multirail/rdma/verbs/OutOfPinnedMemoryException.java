package io.multirail.rdma.verbs;

import java.io.IOException;

/** A verbs call has failed with ENOMEM. The native binding throws it, by this name. */
public final class OutOfPinnedMemoryException extends IOException {
  public OutOfPinnedMemoryException(String call) {
    super(call);
  }
}
