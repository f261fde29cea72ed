package io.multirail.spark.write;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.scheduler.MapStatus;
import org.apache.spark.scheduler.MapStatus$;
import org.apache.spark.storage.BlockManagerId;
import org.jspecify.annotations.Nullable;

/**
 * The sums by which Spark notices, from 4.1 on, that a retried map wrote other rows. The jar is
 * built against an older Spark, so they are reached by name.
 */
final class RowChecksums {
  private static final String CHANGED =
      "Spark's row checksums have changed; set spark.shuffle.multirail.writer=spark";
  private static final @Nullable Class<?> TYPE = findType();

  /** A constant, so that the compiler calls it directly for each row. */
  private static final MethodHandle UPDATE = findUpdate();

  private static final @Nullable Methods METHODS = TYPE == null ? null : new Methods(TYPE);

  /** Those that each map calls once. */
  private static final class Methods {
    final Method ofShuffle;
    final Method aggregate;
    final Method newStatus;

    Methods(Class<?> type) {
      try {
        ofShuffle = ShuffleDependency.class.getMethod("rowBasedChecksums");
        aggregate = type.getMethod("getAggregatedChecksumValue", ofShuffle.getReturnType());
        newStatus =
            MapStatus$.class.getMethod(
                "apply", BlockManagerId.class, long[].class, long.class, long.class);
      } catch (NoSuchMethodException e) {
        throw new LinkageError(CHANGED, e);
      }
    }
  }

  private final Object[] byPartition;

  RowChecksums(ShuffleDependency<?, ?, ?> shuffle) throws ReflectiveOperationException {
    byPartition = METHODS == null ? new Object[0] : (Object[]) METHODS.ofShuffle.invoke(shuffle);
  }

  void update(int partition, Object key, Object value) {
    if (byPartition.length > 0) {
      try {
        UPDATE.invokeExact(byPartition[partition], key, value);
      } catch (RuntimeException | Error e) {
        throw e;
      } catch (Throwable e) {
        throw new IllegalStateException("Cannot sum a row", e);
      }
    }
  }

  MapStatus statusOf(BlockManagerId server, long[] lengths, long mapId)
      throws ReflectiveOperationException {
    if (METHODS == null) {
      return MapStatus$.MODULE$.apply(server, lengths, mapId);
    }
    Object sum = METHODS.aggregate.invoke(null, (Object) byPartition);
    return (MapStatus) METHODS.newStatus.invoke(MapStatus$.MODULE$, server, lengths, mapId, sum);
  }

  private static @Nullable Class<?> findType() {
    try {
      return Class.forName("org.apache.spark.shuffle.checksum.RowBasedChecksum");
    } catch (ClassNotFoundException olderSpark) {
      return null;
    }
  }

  private static MethodHandle findUpdate() {
    MethodType update = MethodType.methodType(void.class, Object.class, Object.class);
    MethodType erased = update.insertParameterTypes(0, Object.class);
    try {
      return TYPE == null
          ? MethodHandles.empty(erased)
          : MethodHandles.publicLookup().findVirtual(TYPE, "update", update).asType(erased);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(CHANGED, e);
    }
  }
}
