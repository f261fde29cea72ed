package io.multirail.host;

import java.io.IOException;

/** A running host. A failure says that nothing was learnt, and never that the host has nothing. */
public interface HostSensor {
  /** Cheap to get, and equal to the last unless a port has come, gone or been renumbered. */
  Object glance() throws IOException;

  HostDescription scan() throws IOException;

  RouteLookup routes();
}
