package io.multirail.lab.guest;

import io.multirail.lab.Command;
import io.multirail.lab.Project;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The classes of a {@link SmallSort}, parsed on the host. In the guest that takes minutes. */
final class ClassArchive {
  private ClassArchive() {}

  /** Sorts once over loopback to learn the classes, and returns the JVM's archive of them. */
  static Path make(Path spark) throws IOException {
    Path folder = Project.newRunDirectory("class-archive");
    SmallSort.command(
            spark,
            folder,
            folder.resolve("data"),
            "-XX:DumpLoadedClassList=" + folder.resolve("%p.loaded"),
            List.of("shuffle.multirail.include=127.0.0.2,127.0.0.3"))
        .output(SmallSort.LIMIT);
    Set<String> classes = new LinkedHashSet<>();
    try (DirectoryStream<Path> lists = Files.newDirectoryStream(folder, "*.loaded")) {
      for (Path list : lists) {
        // Each JVM numbers the classes in its own way.
        Files.readAllLines(list).forEach(line -> classes.add(line.replaceFirst(" id: \\d+$", "")));
      }
    }
    Path archive = folder.resolve("classes.jsa");
    Command.of(Project.java(), Guest.JVM_OPTIONS, "-Xshare:dump", "-cp", classPath(spark))
        .args("-XX:SharedClassListFile=" + Files.write(folder.resolve("classes"), classes))
        .args("-XX:SharedArchiveFile=" + archive)
        .output(SmallSort.LIMIT);
    return archive;
  }

  /** The archive serves only the class path that Spark's launcher puts together. */
  static String classPath(Path spark) {
    return Project.sparkJar() + ":" + spark.resolve("conf") + "/:" + spark.resolve("jars/*");
  }
}
