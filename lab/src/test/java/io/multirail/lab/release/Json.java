package io.multirail.lab.release;

import static java.util.stream.Collectors.toSet;

import com.google.gson.JsonElement;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Compares JSON that the release wrote with this code's. */
final class Json {
  private Json() {}

  /** Each plain value by its path, such as {@code /rails/0/name}. */
  static Map<String, String> values(JsonElement json) {
    Map<String, String> values = new TreeMap<>();
    collect("", json, values);
    return values;
  }

  /** The paths without their indexes. */
  static Set<String> members(JsonElement json) {
    return values(json).keySet().stream()
        .map(path -> path.replaceAll("/\\d+", ""))
        .collect(toSet());
  }

  private static void collect(String path, JsonElement json, Map<String, String> into) {
    if (json.isJsonObject()) {
      json.getAsJsonObject()
          .asMap()
          .forEach((name, member) -> collect(path + "/" + name, member, into));
    } else if (json.isJsonArray()) {
      for (int i = 0; i < json.getAsJsonArray().size(); i++) {
        collect(path + "/" + i, json.getAsJsonArray().get(i), into);
      }
    } else if (json.isJsonPrimitive() && json.getAsJsonPrimitive().isNumber()) {
      // JSON has one kind of number, so 1.0 is 1.
      into.put(path, json.getAsBigDecimal().stripTrailingZeros().toPlainString());
    } else {
      into.put(path, json.toString());
    }
  }
}
