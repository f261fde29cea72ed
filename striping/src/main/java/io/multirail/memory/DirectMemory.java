package io.multirail.memory;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Frees direct and mapped buffers at once, since a process may not collect garbage for hours. */
public final class DirectMemory {
  private static final @Nullable Consumer<ByteBuffer> CLEANER = findCleaner();

  private DirectMemory() {}

  /** If not, {@link #free} leaves a buffer to the collector. */
  public static boolean canFree() {
    return CLEANER != null;
  }

  /** Nothing may touch the buffer, or a view of it, afterwards. */
  public static void free(ByteBuffer buffer) {
    if (CLEANER != null) {
      CLEANER.accept(buffer);
    }
  }

  private static @Nullable Consumer<ByteBuffer> findCleaner() {
    try {
      Class<?> type = Class.forName("sun.misc.Unsafe");
      Field instance = type.getDeclaredField("theUnsafe");
      instance.setAccessible(true);
      Object unsafe = instance.get(null);
      Method clean = type.getMethod("invokeCleaner", ByteBuffer.class);
      // A JVM may have the method and refuse it.
      clean.invoke(unsafe, ByteBuffer.allocateDirect(0));
      return buffer -> {
        try {
          clean.invoke(unsafe, buffer);
        } catch (ReflectiveOperationException e) {
          throw new LinkageError("Could not free a buffer", e);
        }
      };
    } catch (ReflectiveOperationException e) {
      LoggerFactory.getLogger(DirectMemory.class).debug("Buffers are left to the collector", e);
      return null;
    }
  }
}
