package io.multirail.spark.report;

import java.util.List;
import java.util.Optional;

/** What a fetched block holds. */
@SuppressWarnings("ImmutableEnumChecker") // The lists are unmodifiable.
public enum BlockKind {
  SHUFFLE("Shuffle blocks", "shuffle_"),
  BROADCAST("Broadcasts", "broadcast_"),
  /** Of RDDs, tables and streaming receivers, from memory or from disk. */
  CACHED("Cached blocks", "rdd_", "input-"),
  TASK_RESULT("Task results", "taskresult_");

  private final String words;
  private final List<String> prefixes;

  BlockKind(String words, String... prefixes) {
    this.words = words;
    this.prefixes = List.of(prefixes);
  }

  /** Empty for a block that never takes the rails, such as a chunk of a merged shuffle. */
  public static Optional<BlockKind> of(String blockId) {
    for (BlockKind kind : values()) {
      for (String prefix : kind.prefixes) {
        if (blockId.startsWith(prefix)) {
          return Optional.of(kind);
        }
      }
    }
    return Optional.empty();
  }

  /** Whether the block is of any kind but shuffle, and so lies in Spark's block store. */
  public static boolean isStored(String blockId) {
    return of(blockId).orElse(SHUFFLE) != SHUFFLE;
  }

  @Override
  public String toString() {
    return words;
  }
}
