package io.multirail.host;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;

/** Loads a native library from inside the jar. */
public final class BundledLibrary {
  private BundledLibrary() {}

  /** The name of the folder that holds this host's libraries. */
  public static String platform() {
    return System.getProperty("os.name").toLowerCase(Locale.ROOT)
        + "-"
        + System.getProperty("os.arch");
  }

  /** Returns false if there is no such resource beside that class. */
  public static boolean load(Class<?> owner, String resource) throws IOException {
    try (InputStream library = owner.getResourceAsStream(resource)) {
      if (library == null) {
        return false;
      }
      Path file = Files.createTempFile("libmultirail", ".so");
      try {
        Files.write(file, library.readAllBytes());
        System.load(file.toAbsolutePath().toString());
        return true;
      } finally {
        Files.delete(file);
      }
    }
  }
}
