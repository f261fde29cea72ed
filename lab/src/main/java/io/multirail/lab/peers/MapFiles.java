package io.multirail.lab.peers;

import static java.nio.file.StandardOpenOption.CREATE_NEW;

import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.spark.network.shuffle.ExecutorDiskUtils;
import org.apache.spark.network.shuffle.protocol.ExecutorShuffleInfo;

/**
 * Writes each peer's index and data files as Spark would. The arguments are a layout and a folder.
 */
public final class MapFiles {
  private static final int SUBFOLDERS = 64;

  private MapFiles() {}

  public static void main(String[] args) throws IOException {
    Layout layout = Layout.fromArguments(args);
    Stamps stamps = new Stamps(layout.blockBytes);
    ByteBuffer block = ByteBuffer.allocate(layout.blockBytes);
    for (int peer = 0; peer < layout.peers; peer++) {
      ExecutorShuffleInfo executor = executor(Path.of(args[2]), peer);
      for (int i = 0; i < layout.mapsPerPeer; i++) {
        int map = layout.mapId(peer, i);
        try (OutputStream data = create(executor, map, ".data");
            DataOutputStream index =
                new DataOutputStream(new BufferedOutputStream(create(executor, map, ".index")))) {
          index.writeLong(0);
          for (int reducer = 0; reducer < layout.reducers; reducer++) {
            stamps.mark(block, map, reducer);
            data.write(block.array());
            index.writeLong((reducer + 1L) * layout.blockBytes);
          }
        }
      }
    }
  }

  /** What the peer would tell a shuffle service. */
  static ExecutorShuffleInfo executor(Path folder, int peer) {
    return new ExecutorShuffleInfo(
        new String[] {folder.resolve("executor-" + peer).toString()},
        SUBFOLDERS,
        "org.apache.spark.shuffle.sort.SortShuffleManager");
  }

  private static OutputStream create(ExecutorShuffleInfo executor, int map, String suffix)
      throws IOException {
    Path file =
        Path.of(
            ExecutorDiskUtils.getFilePath(
                executor.localDirs, SUBFOLDERS, Layout.blockId(map, 0) + suffix));
    Files.createDirectories(file.getParent());
    return Files.newOutputStream(file, CREATE_NEW);
  }
}
