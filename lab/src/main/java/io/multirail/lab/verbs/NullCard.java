package io.multirail.lab.verbs;

import static java.util.stream.Collectors.joining;

import com.google.gson.Gson;
import io.multirail.lab.Command;
import io.multirail.lab.Project;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** Starts {@link CostMain} on the card of {@code null-card.c}. */
public final class NullCard {
  private final Path library = Project.preloadable("lab/src/main/c/null-card.c");
  private final Path file;

  /** Writes the file whose blocks are served. */
  public NullCard(Path file, int mebibytes) throws IOException {
    this.file = file;
    byte[] noise = new byte[1 << 20];
    new Random(0).nextBytes(noise);
    try (FileChannel out =
        FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
      // In pieces of the size that Spark's writers use, which sets that of the cache's pages.
      for (long at = 0; at < (long) mebibytes << 20; ) {
        at += out.write(ByteBuffer.wrap(noise, (int) (at % noise.length), 32 << 10));
      }
      out.force(false);
    }
  }

  /** {@code engine} is a build's class path, with Gson. */
  public Command command(List<Path> engine, double seconds, int links, String... settings) {
    String classPath =
        Stream.concat(engine.stream(), Stream.of(Project.root().resolve("lab/target/classes")))
            .map(Path::toString)
            .collect(joining(":"));
    return Command.of(
            Project.java(),
            "-Xms1g",
            "-Xmx4g",
            "-XX:+UseSerialGC",
            "-XX:-UseDynamicNumberOfCompilerThreads",
            "-cp",
            classPath,
            CostMain.class.getName())
        .args(file, seconds, links, List.of(settings))
        .env("LD_PRELOAD", library);
  }

  public static Cost costIn(String output) {
    return new Gson()
        .fromJson(
            output.lines().filter(line -> line.startsWith("{")).findAny().orElseThrow(),
            Cost.class);
  }
}
