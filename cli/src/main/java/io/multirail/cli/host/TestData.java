package io.multirail.cli.host;

import io.multirail.serve.Block;
import io.multirail.serve.BlockSource;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * All that the command ever serves: noise in which every byte follows from its position. It lies in
 * a temporary file, so that it is sent as a shuffle's blocks are.
 */
public final class TestData implements BlockSource {
  public static final int MAX_BYTES = 64 << 20;

  /** Shuffle services know only the form without an offset, and give zeros. */
  private static final Pattern BLOCK_ID = Pattern.compile("test-(\\d{1,9})(?:@(\\d{1,9}))?");

  private static final int CHUNK_BYTES = 64 << 10;

  private @Nullable Path file;

  public static String blockId(int bytes) {
    return "test-" + bytes;
  }

  /** The id of a block that {@link #firstWrongByte} can check. */
  public static String blockId(int bytes, int offset) {
    return blockId(bytes) + "@" + offset;
  }

  /** Where the data first differs from the block with that id, if it does. */
  public static OptionalLong firstWrongByte(String blockId, InputStream data) throws IOException {
    int[] range = rangeOf(blockId);
    for (int done = 0; done < range[0]; done += CHUNK_BYTES) {
      int count = Math.min(CHUNK_BYTES, range[0] - done);
      int wrong = Arrays.mismatch(data.readNBytes(count), noise(range[1] + done, count));
      if (wrong >= 0) {
        return OptionalLong.of((long) done + wrong);
      }
    }
    return data.read() < 0 ? OptionalLong.empty() : OptionalLong.of(range[0]);
  }

  @Override
  public Block find(String appId, String blockId) throws IOException {
    int[] range = rangeOf(blockId);
    return Block.ofFile(file(), range[1], range[0]);
  }

  /** The length and the offset. */
  private static int[] rangeOf(String blockId) throws IOException {
    Matcher id = BLOCK_ID.matcher(blockId);
    if (id.matches()) {
      int bytes = Integer.parseInt(id.group(1));
      int offset = id.group(2) == null ? 0 : Integer.parseInt(id.group(2));
      if (bytes + offset <= MAX_BYTES) {
        return new int[] {bytes, offset};
      }
    }
    throw new IOException("multirail serve gives out test data only, 64 MiB at a time");
  }

  private static byte[] noise(int offset, int bytes) {
    int skipped = offset % Long.BYTES;
    long[] words = new long[(skipped + bytes) / Long.BYTES + 1];
    Arrays.setAll(
        words, i -> Long.rotateLeft((offset / Long.BYTES + i + 1L) * 0x9e3779b97f4a7c15L, 29));
    ByteBuffer all = ByteBuffer.allocate(words.length * Long.BYTES);
    all.asLongBuffer().put(words);
    return Arrays.copyOfRange(all.array(), skipped, skipped + bytes);
  }

  private synchronized Path file() throws IOException {
    if (file == null) {
      Path created = Files.createTempFile("multirail-test-", ".data");
      created.toFile().deleteOnExit();
      try (OutputStream out = Files.newOutputStream(created)) {
        for (int written = 0; written < MAX_BYTES; written += CHUNK_BYTES) {
          out.write(noise(written, CHUNK_BYTES));
        }
      }
      file = created;
    }
    return file;
  }
}
