package io.multirail.cli.advise;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toList;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import net.jpountz.lz4.LZ4BlockInputStream;
import org.xerial.snappy.SnappyInputStream;

/** One application's event log, as Spark lays it out: a file, or a folder of rolled files. */
final class LogFiles {
  private static final String ROLLING = "eventlog_v2_";
  private static final Pattern PART = Pattern.compile("events_(\\d{1,18})_.*");

  /** Databricks writes this file, and rolls it into one with the time in its name. */
  private static final String DATABRICKS = "eventlog";

  private static final Pattern DATABRICKS_PART =
      Pattern.compile(DATABRICKS + "(-\\d{4}-[-\\d]+(\\.gz)?)?");
  private static final byte[] FIRST_BYTES = "{\"Event\":".getBytes(UTF_8);

  final Path path;

  private LogFiles(Path path) {
    this.path = path;
  }

  /**
   * The log itself, or those in a folder such as {@code spark.eventLog.dir} and in its subfolders.
   */
  static List<LogFiles> under(Path path) throws IOException {
    Files.readAttributes(path, BasicFileAttributes.class);
    if (!Files.isDirectory(path) || !Files.isReadable(path) || isRolling(path)) {
      return List.of(new LogFiles(path));
    }
    List<LogFiles> logs = new ArrayList<>();
    for (Path entry : entriesOf(path)) {
      if (!nameOf(entry).startsWith(".")) {
        // A link may lead nowhere, or round in a circle.
        logs.addAll(
            Files.isDirectory(entry, LinkOption.NOFOLLOW_LINKS)
                ? under(entry)
                : List.of(new LogFiles(entry)));
      }
    }
    return logs;
  }

  /** Whether reading it could wait for ever. */
  boolean isPipeOrDevice() {
    return Files.exists(path) && !Files.isRegularFile(path) && !Files.isDirectory(path);
  }

  /** What the parts of a log lack. */
  static Optional<String> gapIn(List<Path> parts) {
    if (isCompacted(parts.get(0))) {
      return Optional.of(
          "Spark has compacted it, so the figures lack the jobs that had ended by then");
    }
    Path last = parts.get(parts.size() - 1);
    long missing = isPart(last) ? indexOf(last) - parts.size() : 0;
    return missing > 0
        ? Optional.of("it lacks " + missing + " of its files, and so do the figures")
        : Optional.empty();
  }

  /** In order. A compacted file stands for all before it. */
  List<Path> parts() throws IOException {
    if (!Files.isDirectory(path)) {
      return List.of(path);
    }
    List<Path> files = entriesOf(path).stream().filter(Files::isRegularFile).collect(toList());
    if (files.stream().anyMatch(LogFiles::isDatabricksPart)) {
      return files.stream()
          .filter(LogFiles::isDatabricksPart)
          .sorted(Comparator.comparing(part -> nameOf(part).equals(DATABRICKS)))
          .collect(toList());
    }
    List<Path> parts = files.stream().filter(LogFiles::isPart).collect(toList());
    if (parts.isEmpty()) {
      throw new UnsupportedException("it is a folder with no events_ file in it");
    }
    parts.sort(Comparator.comparingLong(LogFiles::indexOf).thenComparing(LogFiles::isCompacted));
    int first =
        IntStream.range(0, parts.size()).filter(i -> isCompacted(parts.get(i))).max().orElse(0);
    return parts.subList(first, parts.size());
  }

  /** As Spark does, it takes the codec from the file's name. */
  static InputStream open(Path part) throws IOException {
    InputStream file = new BufferedInputStream(Files.newInputStream(part), 1 << 16);
    try {
      InputStream in =
          new BufferedInputStream(
              decoded(file, nameOf(part).replaceAll("(\\.inprogress|\\.compact)+$", "")), 1 << 16);
      in.mark(FIRST_BYTES.length);
      byte[] first = in.readNBytes(FIRST_BYTES.length);
      if (!Arrays.equals(first, FIRST_BYTES)) {
        throw new UnsupportedException(
            first.length == 0 ? "it holds no event yet" : "it is not a Spark event log");
      }
      in.reset();
      return in;
    } catch (IOException | RuntimeException e) {
      file.close();
      throw e;
    }
  }

  private static InputStream decoded(InputStream file, String name) throws IOException {
    switch (name.substring(name.lastIndexOf('.') + 1)) {
      case "zstd":
      case "zst":
        return new ZstdInputStreamNoFinalizer(file).setContinuous(true);
      case "lz4":
        return LZ4BlockInputStream.newBuilder().withStopOnEmptyBlock(false).build(file);
      case "snappy":
        return new SnappyInputStream(file);
      case "gz":
        return new GZIPInputStream(file);
      case "lzf":
        throw new UnsupportedException(
            "lzf is not supported; set spark.eventLog.compression.codec to zstd, lz4 or snappy");
      case "zip":
        throw new UnsupportedException("it is a zip archive; unpack it first");
      default:
        return file;
    }
  }

  private static boolean isRolling(Path folder) throws IOException {
    return nameOf(folder).startsWith(ROLLING)
        || entriesOf(folder).stream()
            .filter(Files::isRegularFile)
            .anyMatch(
                file ->
                    isPart(file) || (isDatabricksPart(file) && !nameOf(file).equals(DATABRICKS)));
  }

  private static boolean isDatabricksPart(Path file) {
    return DATABRICKS_PART.matcher(nameOf(file)).matches();
  }

  private static long indexOf(Path part) {
    return Long.parseLong(nameOf(part).split("_", 3)[1]);
  }

  private static boolean isPart(Path file) {
    return PART.matcher(nameOf(file)).matches();
  }

  private static boolean isCompacted(Path part) {
    return nameOf(part).endsWith(".compact");
  }

  private static List<Path> entriesOf(Path folder) throws IOException {
    try (Stream<Path> entries = Files.list(folder)) {
      return entries.sorted().collect(toList());
    }
  }

  private static String nameOf(Path path) {
    return String.valueOf(path.getFileName());
  }

  /** The file is of a kind that is not read, as opposed to damaged. */
  static final class UnsupportedException extends IOException {
    UnsupportedException(String why) {
      super(why);
    }
  }
}
