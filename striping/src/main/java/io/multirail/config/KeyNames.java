package io.multirail.config;

import io.multirail.rail.RailKind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Finds the setting that a key means, or the one that it most likely meant. */
final class KeyNames {
  private static final int LONGEST_COMPARED = 100;

  private KeyNames() {}

  static Optional<Setting<?>> find(String key) {
    return candidates(key).stream().filter(s -> s.name.equalsIgnoreCase(key)).findFirst();
  }

  static String nearest(String key) {
    String typed = key.substring(0, Math.min(key.length(), LONGEST_COMPARED));
    return Collections.min(
            candidates(typed), Comparator.comparingInt(s -> unlikeness(typed, s.name)))
        .name;
  }

  /** Every valid key, with the rail's name taken from what was typed. */
  private static List<Setting<?>> candidates(String key) {
    List<Setting<?>> all = new ArrayList<>(Keys.general());
    int first = key.indexOf('.');
    int last = key.lastIndexOf('.');
    for (RailProperty property : RailProperty.values()) {
      for (RailKind kind : RailKind.values()) {
        all.add(property.of(kind));
      }
      if (last > first + 1) {
        all.add(property.ofRail(key.substring(first + 1, last)));
      } else if (last > 0 && key.substring(0, last).matches(".*\\d")) {
        all.add(property.ofRail(key.substring(0, last)));
      }
    }
    return all;
  }

  /** The edit distance, much reduced where one holds the other: "links" means "tcp.links". */
  private static int unlikeness(String typed, String valid) {
    String a = typed.toLowerCase(Locale.ROOT);
    String b = valid.toLowerCase(Locale.ROOT);
    int[] row = new int[b.length() + 1];
    for (int j = 0; j < row.length; j++) {
      row[j] = j;
    }
    for (int i = 1; i <= a.length(); i++) {
      int diagonal = row[0]++;
      for (int j = 1; j < row.length; j++) {
        int replace = diagonal + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
        diagonal = row[j];
        row[j] = Math.min(replace, Math.min(row[j], row[j - 1]) + 1);
      }
    }
    return a.contains(b) || b.contains(a) ? row[b.length()] / 3 : row[b.length()];
  }
}
