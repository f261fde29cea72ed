package io.multirail.spark.upload;

import io.multirail.spark.report.BlockKind;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.spark.network.util.JavaUtils;
import org.apache.spark.serializer.SerializerInstance;
import org.apache.spark.storage.BlockId;
import org.apache.spark.storage.StorageLevel;
import scala.Tuple2;
import scala.reflect.ClassTag;
import scala.reflect.ClassTag$;

/** What a receiver needs, beside the bytes, to store a block as Spark's own server would. */
public final class Upload {
  final BlockId id;
  final StorageLevel level;
  final ClassTag<?> type;

  /** The arguments that Spark 4.3 adds: an optional checksum, and whether to verify it. */
  final List<Object> more;

  public Upload(BlockId id, StorageLevel level, ClassTag<?> type, List<Object> more) {
    this.id = id;
    this.level = level;
    this.type = type;
    this.more = more;
  }

  BlockKind kind() {
    return id.isShuffle() ? BlockKind.MIGRATED : BlockKind.REPLICA;
  }

  /** The type is one of the application's classes, which only its own serializer can find. */
  void writeTo(ObjectOutputStream out, SerializerInstance serializer) throws IOException {
    out.writeUTF(id.name());
    out.writeObject(more.toArray());
    out.writeObject(
        JavaUtils.bufferToArray(
            serializer.serialize(new Tuple2<>(level, type), ClassTag$.MODULE$.AnyRef())));
  }

  static Upload readFrom(ObjectInputStream in, SerializerInstance serializer)
      throws IOException, ClassNotFoundException {
    BlockId id = BlockId.apply(in.readUTF());
    List<Object> more = List.of((Object[]) in.readObject());
    Tuple2<?, ?> stored =
        (Tuple2<?, ?>)
            serializer.deserialize(
                ByteBuffer.wrap((byte[]) in.readObject()), ClassTag$.MODULE$.AnyRef());
    return new Upload(id, (StorageLevel) stored._1(), (ClassTag<?>) stored._2(), more);
  }
}
