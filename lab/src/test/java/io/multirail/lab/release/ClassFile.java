package io.multirail.lab.release;

import com.tngtech.archunit.thirdparty.org.objectweb.asm.ClassReader;
import com.tngtech.archunit.thirdparty.org.objectweb.asm.ClassVisitor;
import com.tngtech.archunit.thirdparty.org.objectweb.asm.FieldVisitor;
import com.tngtech.archunit.thirdparty.org.objectweb.asm.MethodVisitor;
import com.tngtech.archunit.thirdparty.org.objectweb.asm.Opcodes;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * What one class declares. It is read and not loaded, since Spark is not on this class path, and
 * with ArchUnit's copy of ASM, since ArchUnit's own model has no constants' values.
 */
final class ClassFile extends ClassVisitor {
  /** The key is its name and descriptor. The generic signature and the constant may be null. */
  record Member(String key, int access, String generic, Set<String> thrown, Object constant) {
    boolean is(int flags) {
      return (access & flags) != 0;
    }

    boolean isConstructor() {
      return key.startsWith("<init>");
    }

    /** As a subclass has it that implements it under another descriptor. */
    Member bridged() {
      return new Member(key, access & ~Opcodes.ACC_ABSTRACT, generic, thrown, constant);
    }
  }

  final List<String> supertypes = new ArrayList<>();
  final List<String> genericSupertypes = new ArrayList<>();
  final List<Member> members = new ArrayList<>();
  String name;
  String typeParameters = "";
  String outer;
  int access;

  ClassFile(byte[] bytes) {
    super(Opcodes.ASM9);
    new ClassReader(bytes).accept(this, ClassReader.SKIP_CODE);
  }

  boolean is(int flags) {
    return (access & flags) != 0;
  }

  @Override
  public void visit(
      int version, int access, String name, String generic, String parent, String[] interfaces) {
    this.name = name;
    this.access = access;
    if (parent != null) {
      supertypes.add(parent);
    }
    supertypes.addAll(List.of(interfaces));
    if (generic != null) {
      split(generic);
    }
  }

  @Override
  public void visitInnerClass(String inner, String outer, String simpleName, int access) {
    // Only here does a nested class say that it is protected, private or static.
    if (inner.equals(name)) {
      this.outer = outer;
      this.access = access;
    }
  }

  @Override
  public FieldVisitor visitField(
      int access, String name, String descriptor, String generic, Object constant) {
    members.add(new Member(name + ":" + descriptor, access, generic, Set.of(), constant));
    return null;
  }

  @Override
  public MethodVisitor visitMethod(
      int access, String name, String descriptor, String generic, String[] thrown) {
    Set<String> exceptions = thrown == null ? Set.of() : new TreeSet<>(List.of(thrown));
    members.add(new Member(name + descriptor, access, generic, exceptions, null));
    return null;
  }

  /** A class's signature is {@code <parameters>}, if it has any, and then each supertype. */
  private void split(String generic) {
    int depth = 0;
    int start = 0;
    for (int end = 1; end <= generic.length(); end++) {
      char last = generic.charAt(end - 1);
      if (last == '<') {
        depth++;
      } else if (last == '>') {
        depth--;
      }
      if (depth == 0 && last == '>' && generic.charAt(start) == '<') {
        typeParameters = generic.substring(start, end);
        start = end;
      } else if (depth == 0 && last == ';') {
        String supertype = generic.substring(start + 1, end - 1);
        if (supertype.contains("<")) {
          genericSupertypes.add(supertype);
        }
        start = end;
      }
    }
  }
}
