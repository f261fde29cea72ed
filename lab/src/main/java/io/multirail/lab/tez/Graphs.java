package io.multirail.lab.tez;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.tez.dag.api.DAG;
import org.apache.tez.dag.api.Edge;
import org.apache.tez.dag.api.EdgeProperty;
import org.apache.tez.dag.api.ProcessorDescriptor;
import org.apache.tez.dag.api.UserPayload;
import org.apache.tez.dag.api.Vertex;
import org.apache.tez.runtime.library.conf.OrderedPartitionedKVEdgeConfig;
import org.apache.tez.runtime.library.conf.UnorderedPartitionedKVEdgeConfig;
import org.apache.tez.runtime.library.partitioner.HashPartitioner;

/** Tez jobs on seeded records, with their answers worked out without a shuffle. */
final class Graphs {
  static final String GROUP = "Check";
  static final String SUM = "SUM";
  static final String LEFT = "left";
  static final String RIGHT = "right";

  private static final String BYTES = BytesWritable.class.getName();
  private static final String PARTITIONER = HashPartitioner.class.getName();

  private final Configuration conf;
  private final int producers;
  private final int recordsEach;

  Graphs(Configuration conf, int megabytes, int producers) {
    this.conf = conf;
    this.producers = producers;
    recordsEach = megabytes * (1_000_000 / Records.BYTES) / producers;
  }

  DAG sort(String name) {
    EdgeProperty edge =
        OrderedPartitionedKVEdgeConfig.newBuilder(BYTES, BYTES, PARTITIONER)
            .setFromConfiguration(conf)
            .build()
            .createDefaultEdgeProperty();
    Vertex from = producer(LEFT, 0);
    Vertex to = consumer(ProcessorDescriptor.create(SortedReader.class.getName()));
    return DAG.create(name).addVertex(from).addVertex(to).addEdge(Edge.create(from, to, edge));
  }

  /** Each side has the megabytes. */
  DAG join(String name) {
    EdgeProperty edge =
        UnorderedPartitionedKVEdgeConfig.newBuilder(BYTES, BYTES, PARTITIONER)
            .setFromConfiguration(conf)
            .build()
            .createDefaultEdgeProperty();
    Vertex to = consumer(ProcessorDescriptor.create(Joiner.class.getName()));
    DAG join = DAG.create(name).addVertex(to);
    for (Vertex from : List.of(producer(LEFT, 0), producer(RIGHT, 1))) {
      join.addVertex(from).addEdge(Edge.create(from, to, edge));
    }
    return join;
  }

  static DAG ask(String name, String host, String output) {
    UserPayload payload =
        UserPayload.create(ByteBuffer.wrap((host + " " + output).getBytes(UTF_8)));
    return DAG.create(name)
        .addVertex(
            consumer(ProcessorDescriptor.create(Asker.class.getName()).setUserPayload(payload)));
  }

  long expectedSum(boolean joined) {
    long sum = 0;
    for (int producer = 0; producer < producers; producer++) {
      Records left = new Records(producer, 0);
      Records right = new Records(producer, 1);
      for (int i = 0; i < recordsEach; i++) {
        left.next();
        right.next();
        sum +=
            Records.checksum(left.key, left.value)
                ^ (joined ? Records.checksum(right.key, right.value) : 0);
      }
    }
    return sum;
  }

  /**
   * These sizes are those of MapReduce's tasks, which keep producers and consumers on two hosts.
   */
  private Vertex producer(String name, int side) {
    UserPayload payload =
        UserPayload.create(ByteBuffer.allocate(8).putInt(recordsEach).putInt(side).flip());
    return Vertex.create(
        name,
        ProcessorDescriptor.create(Producer.class.getName()).setUserPayload(payload),
        producers,
        Resource.newInstance(1024, conf.getInt("mapreduce.map.cpu.vcores", 1)));
  }

  private static Vertex consumer(ProcessorDescriptor processor) {
    return Vertex.create("consumer", processor, 1, Resource.newInstance(3072, 1));
  }
}
