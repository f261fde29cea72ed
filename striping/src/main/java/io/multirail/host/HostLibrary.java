package io.multirail.host;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Loads the C library with the calls that Java cannot make. Any thread may call it. */
final class HostLibrary {
  /** Why the library does not load; empty once it has. */
  private static @Nullable String absence;

  private HostLibrary() {}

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
      boolean loaded = BundledLibrary.load(HostLibrary.class, platform + "/libmultirail-host.so");
      return loaded ? "" : "this jar was built without a C compiler for " + platform;
    } catch (UnsatisfiedLinkError e) {
      return "its library does not load, as when java.io.tmpdir is mounted noexec";
    }
  }
}
