package io.multirail.hadoop;

import java.io.IOException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a task can ask for. {@code MAP/REDUCE} is the {@link Lengths} of its partition of a map's
 * output, and {@code MAP/REDUCE/OFFSET+LENGTH} is a piece of that partition.
 */
final class BlockName {
  /**
   * After the job: MapReduce's map and attempt, or Tez's graph, vertex, task, attempt, output and
   * spill.
   */
  private static final Pattern SYNTAX =
      Pattern.compile(
          "(attempt_(\\d{1,19}_\\d{1,10})(?:_m(?:_\\d{1,9}){2}|(?:_\\d{1,9}){5,6}))/(\\d{1,9})"
              + "(?:/(\\d{1,18})\\+(\\d{1,18}))?");

  /** The name of the output's folder. */
  final String map;

  final String job;
  final int reduce;
  final boolean isPiece;
  final long offset;
  final long length;

  private BlockName(Matcher parts) {
    map = parts.group(1);
    job = "job_" + parts.group(2);
    reduce = Integer.parseInt(parts.group(3));
    isPiece = parts.group(4) != null;
    offset = isPiece ? Long.parseLong(parts.group(4)) : 0;
    length = isPiece ? Long.parseLong(parts.group(5)) : 0;
  }

  static String ofLengths(String map, int reduce) {
    return map + "/" + reduce;
  }

  static String ofPiece(String map, int reduce, long offset, long length) {
    return ofLengths(map, reduce) + "/" + offset + "+" + length;
  }

  /** Only numbers survive, so a peer cannot lead a path anywhere else. */
  static BlockName parse(String id) throws IOException {
    Matcher parts = SYNTAX.matcher(id);
    if (!parts.matches()) {
      throw new IOException("that is not the name of a map output");
    }
    return new BlockName(parts);
  }
}
