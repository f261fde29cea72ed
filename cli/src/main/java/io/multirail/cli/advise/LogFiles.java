package io.multirail.cli.advise;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toList;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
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
  private static final byte[] FIRST_BYTES = "{\"Event\":".getBytes(UTF_8);

  final Path path;

  private LogFiles(Path path) {
    this.path = path;
  }

  /** The log itself, or those in a folder such as {@code spark.eventLog.dir}. */
  static List<LogFiles> under(Path path) throws IOException {
    if (!Files.isDirectory(path) || isRolling(path)) {
      Files.readAttributes(path, BasicFileAttributes.class);
      return List.of(new LogFiles(path));
    }
    return entriesOf(path).stream()
        .filter(entry -> !nameOf(entry).startsWith("."))
        .map(LogFiles::new)
        .collect(toList());
  }

  /** In order. A compacted file stands for all before it. */
  List<Path> parts() throws IOException {
    if (!Files.isDirectory(path)) {
      return List.of(path);
    }
    List<Path> parts = entriesOf(path).stream().filter(LogFiles::isPart).collect(toList());
    if (parts.isEmpty()) {
      throw new UnsupportedException("it is a folder with no events_ file in it");
    }
    parts.sort(
        Comparator.<Path>comparingLong(part -> Long.parseLong(nameOf(part).split("_", 3)[1]))
            .thenComparing(LogFiles::isCompacted));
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
        || entriesOf(folder).stream().anyMatch(LogFiles::isPart);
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
