package io.multirail.hadoop;

import static java.util.stream.Collectors.toList;

import io.multirail.block.BlockData;
import io.multirail.block.BulkStream;
import io.multirail.engine.Engine;
import io.multirail.wire.Advertisement;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * One task's partitions of some map outputs on one host: first their lengths, and then their bytes
 * end to end. One thread reads, and any may close.
 */
public final class HostOutputs extends BulkStream {
  private final Arrivals arrivals;
  private final Map<String, Lengths> available = new LinkedHashMap<>();
  private final Map<String, RailFailure> missing = new LinkedHashMap<>();
  private final PartitionStream bytes;

  /** Waits for the lengths. The bytes are those of the available outputs, in the given order. */
  public HostOutputs(
      Engine engine,
      NodeServices services,
      Advertisement service,
      List<String> maps,
      int reduce,
      long windowBytes) {
    arrivals =
        new Arrivals(engine.newSession(), service, found -> services.refresh(service, found));
    arrivals.request(maps.stream().map(map -> BlockName.ofLengths(map, reduce)).collect(toList()));
    for (String map : maps) {
      try (BlockData block = arrivals.take(BlockName.ofLengths(map, reduce))) {
        available.put(map, Lengths.decode(block));
      } catch (IOException e) {
        missing.put(map, RailFailure.whileCopying(map, e));
      }
    }
    bytes = new PartitionStream(arrivals, available, reduce, windowBytes);
  }

  public Map<String, Lengths> found() {
    return available;
  }

  public Map<String, RailFailure> missing() {
    return missing;
  }

  @Override
  public synchronized int read(byte[] into, int offset, int length) throws IOException {
    return bytes.read(into, offset, length);
  }

  /**
   * What went wrong while that output was read. A codec may have wrapped what the rails reported.
   */
  public synchronized RailFailure blame(String map, Throwable seen) {
    return RailFailure.whileCopying(map, bytes.failure().map(Throwable.class::cast).orElse(seen));
  }

  @Override
  public void close() throws IOException {
    arrivals.close(); // First, since it wakes the reader.
    synchronized (this) {
      bytes.close();
    }
  }
}
