package io.multirail.hadoop;

import io.multirail.serve.Block;
import io.multirail.serve.BlockSource;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.io.SecureIOUtils;
import org.apache.hadoop.mapred.IndexRecord;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapTask;
import org.apache.hadoop.mapred.SpillRecord;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.thirdparty.com.google.common.cache.Cache;
import org.apache.hadoop.thirdparty.com.google.common.cache.CacheBuilder;
import org.apache.hadoop.yarn.server.api.AuxiliaryLocalPathHandler;

/** The map outputs in a NodeManager's local directories, each for its own job alone. */
final class MapOutputs implements BlockSource {
  /** Opens a file if the user owns it. */
  @FunctionalInterface
  interface OwnerCheck {
    /** The stock handler's check, which Hadoop makes where Kerberos is on. */
    OwnerCheck HADOOPS =
        (file, user) ->
            SecureIOUtils.openForRandomRead(file.toFile(), "r", user, null).getChannel();

    FileChannel open(Path file, String user) throws IOException;
  }

  private static final String INDEX_CACHE_MB = "mapreduce.reduce.shuffle.indexcache.mb";
  private static final int BYTES_PER_CACHE_ENTRY = 512;

  private static final class Output {
    final Path data;
    final SpillRecord index;

    Output(Path data, SpillRecord index) {
      this.data = data;
      this.index = index;
    }

    int weightBytes() {
      return BYTES_PER_CACHE_ENTRY + index.size() * MapTask.MAP_OUTPUT_INDEX_RECORD_LENGTH;
    }
  }

  private final JobConf conf;
  private final AuxiliaryLocalPathHandler localDirectories;
  private final Map<String, String> userOfJob;
  private final OwnerCheck ownerCheck;
  private final Cache<String, Output> outputs;

  MapOutputs(
      JobConf conf,
      AuxiliaryLocalPathHandler localDirectories,
      Map<String, String> userOfJob,
      OwnerCheck ownerCheck) {
    this.conf = conf;
    this.localDirectories = localDirectories;
    this.userOfJob = userOfJob;
    this.ownerCheck = ownerCheck;
    outputs =
        CacheBuilder.newBuilder()
            .expireAfterAccess(5, TimeUnit.MINUTES)
            .maximumWeight(conf.getLong(INDEX_CACHE_MB, 10) << 20)
            .<String, Output>weigher((map, output) -> output.weightBytes())
            .build();
  }

  @Override
  public Block find(String jobId, String blockId) throws IOException {
    BlockName name = BlockName.parse(blockId);
    String user = userOfJob.get(jobId);
    if (user == null || !name.job.equals(jobId)) {
      throw new IOException(jobId + " may fetch only its own map outputs, while it runs");
    }
    Output output = outputOf(name, user);
    if (name.reduce >= output.index.size()) {
      throw new IOException("the map wrote " + output.index.size() + " partitions");
    }
    IndexRecord partition = output.index.getIndex(name.reduce);
    if (!name.isPiece) {
      // So that a lost or foreign file fails this map alone, and not a batch of pieces.
      ownerCheck.open(output.data, user).close();
      return Block.ofBytes(new Lengths(partition.partLength, partition.rawLength).encode());
    }
    if (name.offset + name.length > partition.partLength) {
      throw new IOException("the partition has " + partition.partLength + " bytes");
    }
    // The job's user can swap the file at any time, so each descriptor is checked, not the path.
    return Block.ofFile(
        output.data,
        partition.startOffset + name.offset,
        name.length,
        file -> ownerCheck.open(file, user));
  }

  void forget(JobID job) {
    String prefix = job.toString().replace("job", "attempt") + "_";
    outputs.asMap().keySet().removeIf(map -> map.startsWith(prefix));
  }

  private Output outputOf(BlockName name, String user) throws IOException {
    String map = name.map;
    Output output = outputs.getIfPresent(map);
    if (output == null) {
      String application = name.job.replace("job", "application");
      String data =
          "usercache/" + user + "/appcache/" + application + "/output/" + map + "/file.out";
      output =
          new Output(
              Path.of(localDirectories.getLocalPathForRead(data).toUri().getPath()),
              new SpillRecord(localDirectories.getLocalPathForRead(data + ".index"), conf, user));
      outputs.put(map, output);
    }
    return output;
  }
}
