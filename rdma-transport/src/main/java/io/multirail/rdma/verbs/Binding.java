package io.multirail.rdma.verbs;

import io.multirail.rail.Cause.Code;
import io.multirail.rail.CausedException;
import java.io.IOException;
import java.net.InetAddress;

/** A way from Java to rdma_cm and verbs. */
public interface Binding {
  /** Opens the device that holds {@code address}, with room for that many completions. */
  Device open(InetAddress address, int completionEntries) throws IOException;

  /** Explains a failure to create an event channel, which is how missing devices show. */
  static IOException noDevices(IOException cause) {
    String detail = "no RDMA device can be opened (" + String.valueOf(cause.getMessage()).strip();
    return new CausedException(
        Code.UNUSABLE,
        detail + ")",
        "/dev/infiniband must hold rdma_cm and uverbs*, open to this user: modprobe"
            + " rdma_ucm, install ibverbs-providers, and pass those devices into a container");
  }
}
