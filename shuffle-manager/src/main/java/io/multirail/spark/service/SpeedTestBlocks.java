package io.multirail.spark.service;

import io.multirail.serve.Block;
import io.multirail.serve.BlockSource;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Gives {@code multirail bench} blocks of zeros, and leaves all others to the real source. */
final class SpeedTestBlocks implements BlockSource {
  /** A real block's id has an executor's before it, and so never looks like this. */
  private static final Pattern ID = Pattern.compile("test-(\\d{1,8})");

  private final BlockSource real;
  private final ByteBuffer zeros = ByteBuffer.allocate(256 << 10);

  SpeedTestBlocks(BlockSource real) {
    this.real = real;
  }

  @Override
  public Block find(String appId, String blockId) throws IOException {
    Matcher test = ID.matcher(blockId);
    return test.matches()
        ? Block.of(
            Long.parseLong(test.group(1)),
            (offset, most) -> zeros.duplicate().limit(Math.min(most, zeros.capacity())))
        : real.find(appId, blockId);
  }
}
