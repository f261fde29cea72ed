package io.multirail.lab.release;

import static com.tngtech.archunit.thirdparty.org.objectweb.asm.Opcodes.ACC_ABSTRACT;
import static com.tngtech.archunit.thirdparty.org.objectweb.asm.Opcodes.ACC_ANNOTATION;
import static com.tngtech.archunit.thirdparty.org.objectweb.asm.Opcodes.ACC_ENUM;
import static com.tngtech.archunit.thirdparty.org.objectweb.asm.Opcodes.ACC_FINAL;
import static com.tngtech.archunit.thirdparty.org.objectweb.asm.Opcodes.ACC_INTERFACE;
import static com.tngtech.archunit.thirdparty.org.objectweb.asm.Opcodes.ACC_PUBLIC;
import static com.tngtech.archunit.thirdparty.org.objectweb.asm.Opcodes.ACC_STATIC;
import static com.tngtech.archunit.thirdparty.org.objectweb.asm.Opcodes.ACC_VARARGS;

import io.multirail.lab.release.ClassFile.Member;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** The changes from one {@link Api} to the next that can break code written for the first. */
final class ApiBreaks {
  private static final int KIND = ACC_INTERFACE | ACC_ENUM | ACC_ANNOTATION;

  private final Api before;
  private final Api after;
  private final List<String> found = new ArrayList<>();

  private ApiBreaks(Api before, Api after) {
    this.before = before;
    this.after = after;
  }

  /** A line for each. */
  static List<String> between(Api before, Api after) {
    ApiBreaks breaks = new ApiBreaks(before, after);
    for (ClassFile old : before.types()) {
      after
          .type(old.name)
          .ifPresentOrElse(
              now -> {
                breaks.compareTypes(old, now);
                breaks.compareMembers(old, now);
              },
              () -> breaks.found.add(old.name + " is gone"));
    }
    return breaks.found;
  }

  private void compareTypes(ClassFile old, ClassFile now) {
    report((old.access & KIND) != (now.access & KIND), old.name, "is another kind of type");
    // The compiler makes an enum final or abstract by whether its constants have bodies.
    int ignored = old.is(ACC_ENUM) ? ACC_FINAL | ACC_ABSTRACT : 0;
    compareModifiers(old.name, old.access & ~ignored, now.access & ~ignored);
    compare(old.name, "type parameters", old.typeParameters, now.typeParameters);
    Set<String> kept = after.supertypes(now);
    for (String supertype : before.supertypes(old)) {
      report(!kept.contains(supertype), old.name, "lost the supertype " + supertype);
    }
  }

  private void compareMembers(ClassFile oldType, ClassFile newType) {
    Map<String, Member> olds = before.members(oldType);
    Map<String, Member> news = after.members(newType);
    for (Member old : olds.values()) {
      String name = oldType.name + "." + old.key();
      Member now = news.get(old.key());
      if (now == null) {
        found.add(name + " is gone");
        continue;
      }
      compareModifiers(name, old.access(), now.access());
      report(old.is(ACC_VARARGS) && !now.is(ACC_VARARGS), name, "lost its varargs");
      compare(name, "generic signature", old.generic(), now.generic());
      compare(name, "exceptions", old.thrown(), now.thrown());
      if (old.constant() != null) {
        compare(name, "value", old.constant(), now.constant());
      }
    }
    boolean extensible =
        oldType.is(ACC_INTERFACE)
            || (!oldType.is(ACC_FINAL) && olds.values().stream().anyMatch(Member::isConstructor));
    for (Member now : news.values()) {
      report(
          extensible && now.is(ACC_ABSTRACT) && !olds.containsKey(now.key()),
          oldType.name + "." + now.key(),
          "is new and abstract");
    }
  }

  private void compareModifiers(String name, int old, int now) {
    int gained = now & ~old;
    int lost = old & ~now;
    report((lost & ACC_PUBLIC) != 0, name, "is no longer public");
    report((lost & ACC_STATIC) != 0, name, "is no longer static");
    report((gained & ACC_STATIC) != 0, name, "became static");
    report((gained & ACC_FINAL) != 0, name, "became final");
    report((gained & ACC_ABSTRACT) != 0, name, "became abstract");
  }

  private void compare(String name, String what, Object old, Object now) {
    report(!Objects.equals(old, now), name, "changed its " + what + " from " + old + " to " + now);
  }

  private void report(boolean broken, String name, String how) {
    if (broken) {
      found.add(name + " " + how);
    }
  }
}
