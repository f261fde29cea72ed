package io.multirail.lab.release;

import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.lab.Project;
import java.io.IOException;
import java.io.ObjectStreamClass;
import java.io.ObjectStreamField;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** A driver and its executors understand each other when only some have the latest release. */
class MessageCompatibilityIT {
  private static final String RPC = "io.multirail.spark.rpc.";

  private static Path releasedClasses;
  private static URLClassLoader released;
  private static URLClassLoader current;

  @BeforeAll
  static void loadBoth() throws IOException {
    LastRelease release = LastRelease.require();
    releasedClasses = release.classes("shuffle-manager");
    released = load(release.home());
    current = load(Project.root());
  }

  @AfterAll
  static void closeBoth() throws IOException {
    released.close();
    current.close();
  }

  @Test
  void everyMessageKeepsItsSerialVersionAndItsFields() throws IOException, ClassNotFoundException {
    List<String> messages = messageNames();
    assertThat(messages).contains(RPC + "Listing", "io.multirail.spark.report.ExecutorReport");
    for (String name : messages) {
      ObjectStreamClass before = ObjectStreamClass.lookup(released.loadClass(name));
      ObjectStreamClass now = ObjectStreamClass.lookup(current.loadClass(name));
      assertThat(now.getSerialVersionUID()).as(name).isEqualTo(before.getSerialVersionUID());
      assertThat(fields(now)).as(name).containsAll(fields(before));
    }
  }

  @Test
  void aReleasedExecutorReadsTheDirectory() throws ReflectiveOperationException {
    Constructor<?> since = released.loadClass(RPC + "Messages$Since").getDeclaredConstructors()[0];
    Object question = send(open(since).newInstance(0L), released, current);
    assertThat(field(question, "readsPages")).isEqualTo(false);

    Object news = send(call(newsOfOneExecutor(current), "unpacked"), current, released);

    assertThat((Object[]) field(news, "listings")).extracting("executorId").containsExactly("7");
  }

  @Test
  void aReleasedDriversDirectoryIsRead() throws ReflectiveOperationException {
    Object news = send(newsOfOneExecutor(released), released, current);

    assertThat((List<?>) call(news, "listings")).extracting("executorId").containsExactly("7");
  }

  private static Object newsOfOneExecutor(ClassLoader jar) throws ReflectiveOperationException {
    Object registry = jar.loadClass(RPC + "Registry").getConstructor().newInstance();
    call(registry, "publish", call(jar.loadClass(RPC + "Listing"), "withoutRails", "7", "none"));
    return ((CompletableFuture<?>) call(registry, "since", 0L)).join();
  }

  private static Object send(Object message, ClassLoader from, ClassLoader to)
      throws ReflectiveOperationException {
    Object bytes = call(from.loadClass(RPC + "Messages"), "encode", message);
    return call(to.loadClass(RPC + "Messages"), "decode", bytes);
  }

  /** The target of a static method is its class. */
  private static Object call(Object target, String name, Object... arguments)
      throws ReflectiveOperationException {
    Class<?> type = target instanceof Class<?> named ? named : target.getClass();
    Method method =
        Stream.of(type.getDeclaredMethods())
            .filter(each -> each.getName().equals(name))
            .findAny()
            .orElseThrow();
    return open(method).invoke(target, arguments);
  }

  private static Object field(Object target, String name) throws ReflectiveOperationException {
    Field field = target.getClass().getDeclaredField(name);
    return open(field).get(target);
  }

  private static <T extends AccessibleObject> T open(T member) {
    member.setAccessible(true);
    return member;
  }

  private static List<String> fields(ObjectStreamClass message) {
    return Stream.of(message.getFields()).map(ObjectStreamField::toString).toList();
  }

  private static List<String> messageNames() throws IOException {
    List<String> names = new ArrayList<>();
    try (Stream<Path> files = Files.walk(releasedClasses)) {
      for (Path file : files.filter(each -> each.toString().endsWith(".class")).toList()) {
        ClassFile type = new ClassFile(Files.readAllBytes(file));
        if (type.supertypes.contains("java/io/Serializable")) {
          names.add(type.name.replace('/', '.'));
        }
      }
    }
    return names;
  }

  private static URLClassLoader load(Path root) throws IOException {
    URL[] classes = {
      root.resolve("shuffle-manager/target/classes").toUri().toURL(),
      root.resolve("striping/target/classes").toUri().toURL()
    };
    return new URLClassLoader(classes, ClassLoader.getPlatformClassLoader());
  }
}
