package io.multirail.host;

import java.util.List;
import java.util.OptionalInt;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeSet;

/** One folder of a host's facts. A missing or malformed fact is an ordinary answer. */
final class Folder {
  private final SortedMap<String, String> facts;
  private final String prefix;

  Folder(SortedMap<String, String> facts, String path) {
    this.facts = facts;
    this.prefix = path + "/";
  }

  Folder folder(String path) {
    return new Folder(facts, prefix + path);
  }

  boolean has(String file) {
    return facts.containsKey(prefix + file);
  }

  /** Empty if unknown. */
  String text(String file) {
    return facts.getOrDefault(prefix + file, "");
  }

  List<String> words(String file) {
    return text(file).isBlank() ? List.of() : List.of(text(file).strip().split("\\s+", -1));
  }

  /** A decimal or {@code 0x} number. Absent if negative, which is how sysfs says "unknown". */
  OptionalInt number(String file) {
    String text = text(file);
    return text.matches("0|[1-9]\\d{0,8}|0x\\p{XDigit}{1,7}")
        ? OptionalInt.of(Integer.decode(text))
        : OptionalInt.empty();
  }

  SortedSet<String> children() {
    SortedSet<String> names = new TreeSet<>();
    for (String path : facts.subMap(prefix, prefix + Character.MAX_VALUE).keySet()) {
      int slash = path.indexOf('/', prefix.length());
      names.add(path.substring(prefix.length(), slash < 0 ? path.length() : slash));
    }
    return names;
  }
}
