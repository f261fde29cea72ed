package io.multirail.contract;

import io.multirail.block.BlockData;
import io.multirail.serve.Block;
import io.multirail.serve.BlockSource;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;

/** Blocks whose id says what they hold, so that a fetcher can check every byte. */
public final class TestBlocks implements BlockSource {
  /** A prime, so that no slice or page size hides a misplaced range. */
  private static final int PERIOD = 1_000_003;

  public static final int FILE_PREFIX_BYTES = 13;
  private static final byte[] NOISE = new byte[PERIOD];
  private static final ByteBuffer DIRECT_NOISE;

  static {
    new SplittableRandom(1).nextBytes(NOISE);
    DIRECT_NOISE = ByteBuffer.allocateDirect(PERIOD).put(NOISE).flip();
  }

  private final Map<String, Path> files = new ConcurrentHashMap<>();

  /** The id of a block that is no file. */
  public static String inMemory(int number, long length) {
    return "memory_" + number + "_" + length;
  }

  /** Writes a block into the middle of a new file, and returns its id. */
  public String inFile(Path folder, int number, long length) throws IOException {
    String id = "file_" + number + "_" + length;
    Path file = folder.resolve(id);
    try (OutputStream out = Files.newOutputStream(file)) {
      out.write(new byte[FILE_PREFIX_BYTES]);
      for (long at = 0; at < length; ) {
        int from = noiseAt(id, at);
        int count = (int) Math.min(length - at, PERIOD - from);
        out.write(NOISE, from, count);
        at += count;
      }
      out.write(new byte[7]);
    }
    files.put(id, file);
    return id;
  }

  public void deleteFiles() {
    files.values().forEach(file -> file.toFile().delete());
    files.clear();
  }

  public static long lengthOf(String id) {
    return Long.parseLong(id.substring(id.lastIndexOf('_') + 1));
  }

  /** Whether the data is exactly the block with that id. */
  public static boolean matches(String id, BlockData data) throws IOException {
    byte[] chunk = new byte[(int) Math.min(64 << 10, data.length() + 1)];
    long at = 0;
    try (InputStream in = data.openStream()) {
      while (true) {
        int from = noiseAt(id, at);
        int count = in.read(chunk, 0, Math.min(chunk.length, PERIOD - from));
        if (count < 0) {
          return at == lengthOf(id) && at == data.length();
        }
        if (!Arrays.equals(chunk, 0, count, NOISE, from, from + count)) {
          return false;
        }
        at += count;
      }
    }
  }

  @Override
  public Block find(String appId, String id) throws IOException {
    if (files.containsKey(id)) {
      return Block.ofFile(files.get(id), FILE_PREFIX_BYTES, lengthOf(id));
    }
    if (!id.startsWith("memory_")) {
      throw new FileNotFoundException("no such block");
    }
    return Block.of(lengthOf(id), contentOf(id));
  }

  public static Block.Content contentOf(String id) {
    return (offset, max) -> {
      int from = noiseAt(id, offset);
      return DIRECT_NOISE.slice(from, Math.min(max, PERIOD - from));
    };
  }

  private static int noiseAt(String id, long offset) {
    return Math.floorMod(id.hashCode() * 7919L + offset, PERIOD);
  }
}
