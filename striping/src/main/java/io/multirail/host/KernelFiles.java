package io.multirail.host;

import static java.util.stream.Collectors.toList;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Reads sysfs and proc. Files are missing, forbidden or refuse to be read all the time, and that is
 * an answer. A file that is there and will not open is none: the process lacks descriptors or
 * memory, and an {@link UncheckedIOException} says so.
 */
final class KernelFiles {
  private KernelFiles() {}

  static Optional<String> text(Path file) {
    try {
      return Optional.of(Files.readString(file).strip());
    } catch (IOException e) {
      throwIfShort(e, Files.isRegularFile(file));
      return Optional.empty();
    }
  }

  static List<String> lines(Path file, int most) {
    try (Stream<String> lines = Files.lines(file)) {
      return lines.limit(most).map(String::strip).collect(toList());
    } catch (IOException e) {
      throwIfShort(e, Files.isRegularFile(file));
      return List.of();
    } catch (UncheckedIOException unreadable) {
      return List.of();
    }
  }

  static List<Path> list(Path folder) {
    try (Stream<Path> files = Files.list(folder)) {
      return files.collect(toList());
    } catch (IOException e) {
      throwIfShort(e, Files.isDirectory(folder));
      return List.of();
    } catch (UncheckedIOException gone) {
      return List.of();
    }
  }

  /** The JDK has a subclass for each ordinary reason why a file does not open. */
  private static void throwIfShort(IOException failure, boolean isThere) {
    if (isThere && failure.getClass() == FileSystemException.class) {
      throw new UncheckedIOException(failure);
    }
  }
}
