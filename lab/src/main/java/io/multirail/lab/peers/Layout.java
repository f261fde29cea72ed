package io.multirail.lab.peers;

import io.multirail.lab.LabException;
import java.util.List;

/**
 * The shape of a shuffle in which every peer has the same number of maps, and all blocks one size.
 */
public final class Layout {
  static final String APP_ID = "many-peers";

  private static final int MAX_PEERS = 10_000;
  private static final int MAX_BLOCK_KIB = 16 << 10;
  private static final int MAX_MAPS = 8;
  private static final int FULL_BATCH_BYTES = 1 << 20;
  private static final long BYTES_PER_PEER = 4L << 20;
  private static final long MAX_BYTES = 4L << 30;

  public final int peers;
  public final int blockKib;
  final int blockBytes;
  final int mapsPerPeer;
  final int reducers;

  /** Throws if the files would take more than 4 GiB. */
  public Layout(int peers, int blockKib) {
    if (peers < 1 || peers > MAX_PEERS || blockKib < 1 || blockKib > MAX_BLOCK_KIB) {
      throw new LabException(
          "--peers must be 1 to " + MAX_PEERS + ", and --block-kib 1 to " + MAX_BLOCK_KIB);
    }
    this.peers = peers;
    this.blockKib = blockKib;
    blockBytes = blockKib << 10;
    mapsPerPeer = Math.max(1, Math.min(MAX_MAPS, FULL_BATCH_BYTES / blockBytes));
    reducers = (int) Math.max(2, Math.min(BYTES_PER_PEER, MAX_BYTES / peers) / batchBytes());
    if (batchBytes() * reducers * peers > MAX_BYTES) {
      throw new LabException(
          peers + " peers with blocks of " + blockKib + " KiB need more than 4 GiB of files");
    }
  }

  /** The first arguments of each of this package's programs. */
  public List<Integer> toArguments() {
    return List.of(peers, blockKib);
  }

  static Layout fromArguments(String[] args) {
    return new Layout(Integer.parseInt(args[0]), Integer.parseInt(args[1]));
  }

  long batchBytes() {
    return (long) mapsPerPeer * blockBytes;
  }

  /** Map ids are unique over all peers, as in Spark. */
  int mapId(int peer, int index) {
    return peer * mapsPerPeer + index;
  }

  static String executorId(int peer) {
    return Integer.toString(peer);
  }

  static String blockId(int map, int reducer) {
    return "shuffle_0_" + map + "_" + reducer;
  }

  static int mapOf(String blockId) {
    int end = blockId.lastIndexOf('_');
    return Integer.parseInt(blockId, blockId.lastIndexOf('_', end - 1) + 1, end, 10);
  }
}
