package io.multirail.lab.cluster;

import java.util.List;

/** The shape of a shuffle of incompressible records, in which all blocks have one size. */
public final class Shuffle {
  /** Every record begins with this. */
  public static final String MARKER = "a-record-in-the-clear";

  private static final int LARGE_RECORD_BYTES = 64 * 1024;
  private static final int SMALL_BLOCK_BYTES = 32 * 1024;
  private static final int REDUCE_WAVES = 4;

  private final int maps;
  private final int slots;
  private final int recordsPerBlock;
  private final int recordBytes;

  private Shuffle(long maps, int slots, long recordsPerBlock, int recordBytes) {
    this.maps = Math.toIntExact(maps);
    this.slots = slots;
    this.recordsPerBlock = Math.toIntExact(Math.max(1, recordsPerBlock));
    this.recordBytes = recordBytes;
  }

  /** About {@code bytes} of 64 KiB records, from two map tasks per slot. */
  public static Shuffle ofLargeBlocks(long bytes, int slots) {
    long blocks = 2L * slots * REDUCE_WAVES * slots;
    return new Shuffle(2L * slots, slots, bytes / blocks / LARGE_RECORD_BYTES, LARGE_RECORD_BYTES);
  }

  /** About {@code bytes} in blocks of 32 KiB, from as many map tasks as that takes. */
  public static Shuffle ofSmallBlocks(long bytes, int slots) {
    long bytesPerMapWave = (long) slots * REDUCE_WAVES * slots * SMALL_BLOCK_BYTES;
    return new Shuffle(Math.max(1, bytes / bytesPerMapWave) * slots, slots, 1, SMALL_BLOCK_BYTES);
  }

  /** Each block is one record. The reducers are a multiple of four. */
  public static Shuffle of(int maps, int reducers, int blockBytes) {
    return new Shuffle(maps, reducers / REDUCE_WAVES, 1, blockBytes);
  }

  /** How many times a whole read fills every task slot. */
  public int waves() {
    return REDUCE_WAVES;
  }

  public long bytes() {
    return (long) maps * reducers(REDUCE_WAVES) * recordsPerBlock * recordBytes;
  }

  public int reducers(int waves) {
    return waves * slots;
  }

  /** Equal shapes have equal names. */
  String name() {
    return maps + "x" + slots + "x" + recordsPerBlock + "x" + recordBytes;
  }

  List<Object> writeCommand() {
    return List.of(
        "write", name(), maps, reducers(REDUCE_WAVES), recordsPerBlock, recordBytes, MARKER);
  }
}
