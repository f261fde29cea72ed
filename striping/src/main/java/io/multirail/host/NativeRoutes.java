package io.multirail.host;

import java.io.IOException;
import java.util.Set;

/** The calls of {@code routes.c}. Any thread may make them, after {@link HostLibrary#require}. */
final class NativeRoutes {
  /** Those of a process that is short of something, and of an interface that has just gone. */
  private static final Set<Integer> PASSING_ERRORS =
      Set.of(4, 11, 12, 19, 23, 24, 98, 99, 100, 101, 105, 113);

  private NativeRoutes() {}

  /** Sends one netlink request, and returns the length of the whole answer. */
  static native int ask(byte[] request, byte[] into);

  /** The largest packet that a connection would carry. It sends none. */
  static native int socketMtu(byte[] from, byte[] to, int port);

  /** Fills in its name, and returns its MTU. */
  static native int describeInterface(int index, byte[] name);

  /** Throws for a negative result, which is an error number. */
  static int checked(int result) throws IOException {
    if (result >= 0) {
      return result;
    }
    String why = "the kernel answers with error " + -result;
    throw PASSING_ERRORS.contains(-result)
        ? new IOException(why)
        : new RouteLookup.UnavailableException(why);
  }
}
