package io.multirail.lab.spark;

import static io.multirail.lab.spark.Submission.OLDEST;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.lab.LongRun;
import io.multirail.lab.Project;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The deployed jar against Spark's classes. */
final class SeamIT {
  @ParameterizedTest
  @MethodSource("io.multirail.lab.spark.ReleasesIT#releases")
  void thePluginFits(String release) throws IOException, ReflectiveOperationException {
    try (URLClassLoader spark = sparkWithPlugin(release)) {
      Object misfits =
          spark.loadClass("io.multirail.spark.seam.Seam").getMethod("misfits").invoke(null);
      assertThat((List<?>) misfits).isEmpty();
    }
  }

  /** The renamed method is one that Spark itself calls only for push-based shuffle. */
  @LongRun
  @Test
  void standsAsideIfSparksClientHasAnUnknownMethod(@TempDir Path patch) throws IOException {
    String client = "org/apache/spark/network/shuffle/BlockStoreClient.class";
    try (URLClassLoader spark = sparkWithPlugin(OLDEST);
        InputStream original = spark.getResourceAsStream(client)) {
      Files.createDirectories(patch.resolve(client).getParent());
      Files.writeString(
          patch.resolve(client),
          new String(original.readAllBytes(), ISO_8859_1).replace("pushBlocks", "sendBlocks"),
          ISO_8859_1);
    }
    try (Application spark =
        Submission.onRails(OLDEST).classPath(patch + ":" + Project.sparkJar()).start()) {
      Facts rdd = spark.run("rdd").equalsStock(OLDEST);
      assertThat(rdd.count("remoteBytes")).isPositive();
      assertThat(rdd.count("railBytes")).isZero();
      assertThat(spark.transferLines())
          .singleElement()
          .asString()
          .contains("Spark's own", "BlockStoreClient.sendBlocks");
    }
  }

  @Test
  void theJarBringsNoClassThatSparkMightHave() throws IOException {
    try (JarFile jar = new JarFile(Project.sparkJar().toFile())) {
      List<String> names = jar.stream().map(JarEntry::getName).toList();
      assertThat(names.stream().filter(name -> name.endsWith(".class")))
          .allMatch(name -> name.startsWith("io/multirail/") || name.startsWith("com/ibm/disni/"));
      assertThat(names).noneMatch(name -> name.contains("libnetty") || name.contains("/slf4j/"));
      String providers = "META-INF/services/io.multirail.transport.TransportProvider";
      assertThat(new String(jar.getInputStream(jar.getEntry(providers)).readAllBytes(), ISO_8859_1))
          .contains("Tcp", "Rdma");
    }
  }

  private static URLClassLoader sparkWithPlugin(String release) throws IOException {
    List<URL> path = new ArrayList<>(List.of(Project.sparkJar().toUri().toURL()));
    try (Stream<Path> jars = Files.list(Submission.sparkHome(release).resolve("jars"))) {
      for (Path jar : jars.toList()) {
        path.add(jar.toUri().toURL());
      }
    }
    return new URLClassLoader(path.toArray(new URL[0]), ClassLoader.getPlatformClassLoader());
  }
}
