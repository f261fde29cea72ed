package io.multirail.transport;

import java.io.IOException;

/** A dial failed for want of a descriptor or a TCP port on this host: no fault of the rail. */
public final class HostLimitException extends IOException {
  public HostLimitException(String lacking, Throwable cause) {
    super("this host has no " + lacking + " left: " + cause.getMessage(), cause);
  }
}
