package io.multirail.spark.ui;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A request's parameters as the user typed them. Spark's own accessors return them escaped. */
final class Query {
  private final Map<String, String> values = new TreeMap<>();

  Query(@Nullable String raw) {
    for (String pair : raw == null ? new String[0] : raw.split("&", -1)) {
      String[] parts = pair.split("=", 2);
      try {
        values.put(parts[0], parts.length < 2 ? "" : URLDecoder.decode(parts[1], UTF_8));
      } catch (IllegalArgumentException strayPercentSign) {
        values.put(parts[0], parts[1]);
      }
    }
  }

  String get(String name) {
    return values.getOrDefault(name, "");
  }

  /** A link to the executors with the same search and order, and these changes. */
  String with(Map<String, ?> changes) {
    Map<String, Object> all = new HashMap<>(values);
    all.putAll(changes);
    return Stream.of("find", "sort", "desc", "page")
        .map(name -> name + "=" + URLEncoder.encode(all.getOrDefault(name, "").toString(), UTF_8))
        .collect(joining("&", "?", "#executors-heading"));
  }
}
