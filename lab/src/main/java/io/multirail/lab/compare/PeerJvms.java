package io.multirail.lab.compare;

import static java.util.stream.Collectors.toList;

import io.multirail.lab.Command;
import io.multirail.lab.Project;
import io.multirail.lab.net.Host;
import io.multirail.lab.peers.Layout;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** Starts the programs of {@code many-peers}, all with the same flags and the deployed jars. */
final class PeerJvms {
  static final int HEAP_MIB = 512;

  private static final Duration DOWNLOAD_LIMIT = Duration.ofMinutes(15);

  private static final List<String> FLAGS =
      List.of(
          // A heap that is resident from the start keeps its growth out of the peak.
          "-Xms" + HEAP_MIB + "m",
          "-Xmx" + HEAP_MIB + "m",
          "-XX:+AlwaysPreTouch",
          "-XX:MaxDirectMemorySize=2g",
          "-Dlog4j2.level=warn",
          // Those of the flags of Spark's launcher that bear on Netty.
          "--add-opens=java.base/java.lang=ALL-UNNAMED",
          "--add-opens=java.base/java.nio=ALL-UNNAMED",
          "--add-opens=java.base/jdk.internal.ref=ALL-UNNAMED",
          "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
          "-Dio.netty.tryReflectionSetAccessible=true",
          "-Dio.netty.allocator.type=pooled");

  private final String classPath;
  private final List<String> settings;

  PeerJvms(PeerOptions options) {
    String output =
        Command.of(Project.root().resolve("lab/fetch/spark-home"), options.sparkVersion)
            .output(DOWNLOAD_LIMIT);
    Path sparkJars = Path.of(output.substring(output.lastIndexOf('\n') + 1), "jars", "*");
    // Of the lab only its own jar: its libraries include another Netty and the unshaded engine.
    classPath = Project.sparkJar() + ":" + sparkJars + ":" + labJar();
    settings = options.conf.entrySet().stream().map(entry -> "-D" + entry).collect(toList());
  }

  Command command(Host host, Class<?> main, Layout layout) {
    return host.command(Project.java(), FLAGS, settings)
        .args("-Djava.io.tmpdir=" + host.lab().scratch())
        .args("-cp", classPath, main.getName(), layout.toArguments());
  }

  private static Path labJar() {
    return Path.of(
        URI.create(Layout.class.getProtectionDomain().getCodeSource().getLocation().toString()));
  }
}
