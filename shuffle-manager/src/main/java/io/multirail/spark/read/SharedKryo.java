package io.multirail.spark.read;

import io.multirail.spark.fetch.FinalFields;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.serializer.KryoSerializer;
import org.apache.spark.serializer.Serializer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Each task gets a copy of its shuffle's Kryo serializer with an empty pool, and spends
 * milliseconds on building a Kryo. This gives it an earlier task's copy, if that has the same
 * settings and class loader. Spark shares such a pool for cached blocks too. Tasks' threads call
 * it.
 */
public final class SharedKryo {
  private static final Logger LOG = LoggerFactory.getLogger(SharedKryo.class);

  private static final Field SERIALIZER =
      FieldUtils.getDeclaredField(ShuffleDependency.class, "serializer", true);

  private final List<Field> settings = new ArrayList<>();

  /** Only the latest is kept, since it holds on to its session's classes. */
  private volatile Map.@Nullable Entry<List<Object>, Serializer> latest;

  private volatile boolean refused;

  public SharedKryo() {
    for (Field field : KryoSerializer.class.getDeclaredFields()) {
      if (Modifier.isFinal(field.getModifiers()) && !Modifier.isStatic(field.getModifiers())) {
        field.setAccessible(true);
        settings.add(field);
      }
    }
  }

  /** Before the task first uses the shuffle's serializer. */
  public void putInto(ShuffleDependency<?, ?, ?> shuffle) {
    try {
      if (!refused && shuffle.serializer().getClass() == KryoSerializer.class) {
        FinalFields.set(SERIALIZER, shuffle, twinOf(shuffle.serializer()));
      }
    } catch (ReflectiveOperationException | RuntimeException e) {
      refused = true;
      LOG.info("Each task builds its own Kryo, since this JVM refuses another: {}", e.toString());
    }
  }

  Serializer twinOf(Serializer kryo) throws IllegalAccessException {
    List<Object> key = new ArrayList<>();
    key.add(Thread.currentThread().getContextClassLoader());
    for (Field setting : settings) {
      key.add(setting.get(kryo));
    }
    Map.Entry<List<Object>, Serializer> known = latest;
    if (known != null && known.getKey().equals(key)) {
      return known.getValue();
    }
    latest = Map.entry(key, kryo);
    return kryo;
  }
}
