package io.multirail.spark.serve;

import java.io.IOException;

/**
 * {@code shuffle_SHUFFLE_MAP_REDUCE}, or a batch's {@code shuffle_SHUFFLE_MAP_FROM_TO}. Spark's own
 * parser tries one regular expression after another, knows every kind of block, and needs Scala.
 */
public final class ShuffleBlockName {
  private static final String PREFIX = "shuffle_";

  public final int shuffle;
  public final long map;

  /** The first reducer, and the one after the last. */
  public final int from;

  public final int to;
  final boolean isBatch;

  /** Reads the id from that index on. Only numbers survive. */
  public ShuffleBlockName(String id, int start) throws IOException {
    long[] numbers = new long[4];
    int count = 0;
    boolean valid = id.startsWith(PREFIX, start);
    try {
      for (int at = start + PREFIX.length(); valid && at <= id.length(); count++) {
        int separator = id.indexOf('_', at);
        int end = separator < 0 ? id.length() : separator;
        valid = count < numbers.length && (numbers[count] = Long.parseLong(id, at, end, 10)) >= 0;
        at = end + 1;
      }
    } catch (NumberFormatException e) {
      valid = false;
    }
    isBatch = count == 4;
    long end = isBatch ? numbers[3] : numbers[2] + 1;
    if (!valid || count < 3 || numbers[2] >= end || Math.max(numbers[0], end) > Integer.MAX_VALUE) {
      throw new IOException(id + " is not a shuffle block");
    }
    shuffle = (int) numbers[0];
    map = numbers[1];
    from = (int) numbers[2];
    to = (int) end;
  }

  ShuffleBlockName(int shuffle, long map, int from, int to) {
    this.shuffle = shuffle;
    this.map = map;
    this.from = from;
    this.to = to;
    isBatch = to - from != 1;
  }

  String fileName(String suffix) {
    return PREFIX + shuffle + "_" + map + "_0" + suffix;
  }
}
