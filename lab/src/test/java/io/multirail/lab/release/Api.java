package io.multirail.lab.release;

import static com.tngtech.archunit.thirdparty.org.objectweb.asm.Opcodes.ACC_INTERFACE;
import static com.tngtech.archunit.thirdparty.org.objectweb.asm.Opcodes.ACC_PROTECTED;
import static com.tngtech.archunit.thirdparty.org.objectweb.asm.Opcodes.ACC_PUBLIC;
import static com.tngtech.archunit.thirdparty.org.objectweb.asm.Opcodes.ACC_STATIC;
import static com.tngtech.archunit.thirdparty.org.objectweb.asm.Opcodes.ACC_SYNTHETIC;

import io.multirail.lab.release.ClassFile.Member;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** What one build of a module shows to code outside it, inherited members included. */
final class Api {
  private static final int VISIBLE = ACC_PUBLIC | ACC_PROTECTED;

  private final Map<String, ClassFile> own;
  private final Map<String, ClassFile> reachable = new TreeMap<>();

  /** Each path is a folder of classes. */
  Api(Path module, Path... dependencies) {
    own = read(module);
    for (Path dependency : dependencies) {
      reachable.putAll(read(dependency));
    }
    reachable.putAll(own);
  }

  List<ClassFile> types() {
    return own.values().stream().filter(this::isExposed).toList();
  }

  /** Also finds a class that has moved to a dependency, where its users still reach it. */
  Optional<ClassFile> type(String name) {
    return Optional.ofNullable(reachable.get(name)).filter(this::isExposed);
  }

  /** All that a user can name, both bare and with their type arguments. */
  Set<String> supertypes(ClassFile type) {
    Set<String> all = new TreeSet<>(type.supertypes);
    all.addAll(type.genericSupertypes);
    all.removeIf(name -> find(name.split("<", 2)[0]).filter(c -> !isExposed(c)).isPresent());
    parents(type).forEach(parent -> all.addAll(supertypes(parent)));
    return all;
  }

  /** The public and protected ones, by key. */
  Map<String, Member> members(ClassFile type) {
    Map<String, Member> all = new TreeMap<>();
    Set<String> bridged = new HashSet<>();
    for (Member member : type.members) {
      if (member.is(ACC_SYNTHETIC)) {
        bridged.add(member.key());
      } else if (member.is(VISIBLE)) {
        all.put(member.key(), member);
      }
    }
    for (ClassFile parent : parents(type)) {
      for (Member member : members(parent).values()) {
        boolean interfaceStatic =
            parent.is(ACC_INTERFACE) && member.is(ACC_STATIC) && member.key().contains("(");
        if (!member.isConstructor() && !interfaceStatic) {
          all.putIfAbsent(member.key(), bridged.contains(member.key()) ? member.bridged() : member);
        }
      }
    }
    return all;
  }

  private boolean isExposed(ClassFile type) {
    return type.is(VISIBLE)
        && !type.is(ACC_SYNTHETIC)
        && !("/" + type.name).contains("/internal/")
        && (type.outer == null || find(type.outer).filter(this::isExposed).isPresent());
  }

  private List<ClassFile> parents(ClassFile type) {
    return type.supertypes.stream().flatMap(name -> find(name).stream()).toList();
  }

  /** Knows the JDK's classes too, but not those of Spark or Hadoop. */
  private Optional<ClassFile> find(String name) {
    if (reachable.containsKey(name)) {
      return Optional.of(reachable.get(name));
    }
    try (InputStream in =
        ClassLoader.getPlatformClassLoader().getResourceAsStream(name + ".class")) {
      return in == null ? Optional.empty() : Optional.of(new ClassFile(in.readAllBytes()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Map<String, ClassFile> read(Path folder) {
    Map<String, ClassFile> classes = new TreeMap<>();
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.filter(each -> each.toString().endsWith(".class")).toList()) {
        ClassFile type = new ClassFile(Files.readAllBytes(file));
        classes.put(type.name, type);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return classes;
  }
}
