package io.multirail.spark.report;

import java.util.List;
import java.util.Optional;

/** What a block that crosses the network holds, or why it does. */
@SuppressWarnings("ImmutableEnumChecker") // The lists are unmodifiable.
public enum BlockKind {
  SHUFFLE("Shuffle blocks", "shuffle_"),
  BROADCAST("Broadcasts", "broadcast_"),
  /** Of RDDs, tables and streaming receivers, from memory or from disk. */
  CACHED("Cached blocks", "rdd_", "input-"),
  TASK_RESULT("Task results", "taskresult_"),
  /** Of push-based shuffle, on their way to a reducer. */
  MERGED("Merged shuffle chunks", "shuffleChunk_"),
  /** The same bytes on their way to be merged, which is always Spark's own. */
  PUSHED("Pushed shuffle blocks"),
  /** From an executor that retires. */
  MIGRATED("Migrated shuffle files"),
  /** For a storage level with copies, or from an executor that retires. */
  REPLICA("Copies of cached blocks"),
  OTHER("Other blocks");

  private final String words;
  private final List<String> prefixes;

  BlockKind(String words, String... prefixes) {
    this.words = words;
    this.prefixes = List.of(prefixes);
  }

  /** Of a block that is fetched. Empty for one that never takes the rails. */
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

  /** Whether the block lies in Spark's block store. */
  public static boolean isStored(String blockId) {
    BlockKind kind = of(blockId).orElse(OTHER);
    return kind == BROADCAST || kind == CACHED || kind == TASK_RESULT;
  }

  @Override
  public String toString() {
    return words;
  }
}
