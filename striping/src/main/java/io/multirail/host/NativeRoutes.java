package io.multirail.host;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The calls of {@code routes.c}. Any thread may make them, after {@link #require}. */
final class NativeRoutes {
  /** Those of a process that is short of something, and of an interface that has just gone. */
  private static final Set<Integer> PASSING_ERRORS =
      Set.of(4, 11, 12, 19, 23, 24, 98, 99, 100, 101, 105, 113);

  /** Why the library does not load; empty once it has. */
  private static @Nullable String absence;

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

  static synchronized void require() throws IOException {
    if (absence == null) {
      absence = load();
    }
    if (!absence.isEmpty()) {
      throw new RouteLookup.UnavailableException(absence);
    }
  }

  private static String load() throws IOException {
    String platform = BundledLibrary.platform();
    Path folder = Path.of(System.getProperty("java.io.tmpdir"));
    if (!Files.isWritable(folder)) {
      return "java.io.tmpdir, " + folder + ", is not writable";
    }
    try {
      boolean loaded =
          BundledLibrary.load(NativeRoutes.class, platform + "/libmultirail-routes.so");
      return loaded ? "" : "this jar was built without a C compiler for " + platform;
    } catch (UnsatisfiedLinkError e) {
      return "its library does not load, as when java.io.tmpdir is mounted noexec";
    }
  }
}
