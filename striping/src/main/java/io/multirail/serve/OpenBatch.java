package io.multirail.serve;

import io.multirail.wire.BatchLayout;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The blocks of one OPEN as they were found, seen as one byte range. Immutable. */
final class OpenBatch {
  /** The look-ups of one OPEN. Several disk threads may make them at once, each its own. */
  static final class Search {
    private final BlockSource source;
    private final String appId;
    private final List<String> blockIds;
    private final @Nullable Block[] blocks;
    private final @Nullable Exception[] refusals;

    Search(BlockSource source, String appId, List<String> blockIds) {
      this.source = source;
      this.appId = appId;
      this.blockIds = blockIds;
      blocks = new Block[blockIds.size()];
      refusals = new Exception[blocks.length];
    }

    void find(int index) {
      try {
        blocks[index] = Objects.requireNonNull(source.find(appId, blockIds.get(index)));
      } catch (Exception e) { // Scala sources throw checked exceptions that they do not declare.
        refusals[index] = e;
      }
    }
  }

  final BatchLayout layout;

  /** Why the first unavailable block is so; empty if there is none. */
  final String problem;

  private final @Nullable Block[] blocks;

  OpenBatch(Search ended) {
    blocks = ended.blocks;
    long[] lengths = new long[blocks.length];
    String firstProblem = "";
    for (int i = 0; i < blocks.length; i++) {
      Block block = blocks[i];
      lengths[i] = block == null ? BatchLayout.UNAVAILABLE : block.length();
      if (block == null && firstProblem.isEmpty()) {
        firstProblem = ended.blockIds.get(i) + ": " + ended.refusals[i];
      }
    }
    layout = new BatchLayout(lengths);
    problem = firstProblem;
  }

  ReplyBody bodyOf(long offset, int count) throws IOException {
    if (offset < 0 || count > layout.totalBytes() - offset) {
      throw new IOException(
          count + " bytes at " + offset + " lie beyond the batch's " + layout.totalBytes());
    }
    List<ReplyPart> parts = new ArrayList<>();
    long end = offset + count;
    for (long at = offset; at < end; ) {
      int index = layout.blockAt(at);
      int piece = (int) (Math.min(end, layout.end(index)) - at);
      parts.add(Objects.requireNonNull(blocks[index]).part(at - layout.start(index), piece));
      at += piece;
    }
    return new ReplyBody(parts);
  }
}
