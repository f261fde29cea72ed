package io.multirail.spark.seam;

import io.multirail.spark.briefing.Briefings;
import io.multirail.spark.fetch.FetchedBuffer;
import io.multirail.spark.fetch.FinalFields;
import io.multirail.spark.fetch.RailFetcher;
import io.multirail.spark.fetch.StoredFetcher;
import io.multirail.spark.fetch.StoredForms;
import io.multirail.spark.upload.Sender;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.apache.spark.SparkEnv;
import org.apache.spark.storage.BlockManager;

/**
 * Where the rails enter Spark: the two fields from which every reader takes the block manager's
 * clients. A release that differs is found at start-up, when standing aside is still possible.
 */
public final class Seam {
  private static final List<String> CLIENT_FIELDS =
      List.of("blockStoreClient", "blockTransferService");

  private Seam() {}

  /** How this Spark differs from what the rails need. Empty if it fits. */
  public static List<String> misfits() {
    Set<String> misfits = new TreeSet<>();
    try {
      for (String name : CLIENT_FIELDS) {
        if (!field(name).getType().isAssignableFrom(RailTransfer.class)) {
          misfits.add("its BlockManager." + name + " has another type");
        }
      }
      findUnanswered(RailTransfer.class, misfits);
      findUnanswered(FetchedBuffer.class, misfits);
    } catch (NoSuchFieldException e) {
      misfits.add("it lacks BlockManager." + e.getMessage());
    } catch (RuntimeException | LinkageError e) {
      misfits.add(e.toString());
    }
    return new ArrayList<>(misfits);
  }

  /**
   * Puts the rails before the clients of a block manager, which must have registered.
   *
   * @param servesStoredBlocks whether the process of that executor id is asked for more than
   *     shuffle blocks
   * @return what a task's thread runs before the task reads a shuffle
   */
  public static Runnable install(
      SparkEnv env,
      RailFetcher fetcher,
      Predicate<String> servesStoredBlocks,
      Briefings briefings,
      Sender uploads)
      throws ReflectiveOperationException {
    BlockManager blocks = env.blockManager();
    StoredFetcher stored =
        new StoredFetcher(
            fetcher,
            source -> servesStoredBlocks.test(source.executorId),
            new StoredForms(env.conf(), env.securityManager().getIOEncryptionKey()));
    RailTransfer transfer =
        new RailTransfer(
            blocks.blockTransferService(),
            blocks.blockStoreClient(),
            fetcher,
            stored,
            briefings,
            uploads);
    for (String name : CLIENT_FIELDS) {
      FinalFields.set(field(name), blocks, transfer);
    }
    return transfer::prepareTask;
  }

  private static Field field(String name) throws NoSuchFieldException {
    Field field = BlockManager.class.getDeclaredField(name);
    field.setAccessible(true);
    return field;
  }

  /** An inherited method would run without the state of the object that ours stands in for. */
  private static void findUnanswered(Class<?> standIn, Set<String> misfits) {
    for (Method method : standIn.getMethods()) {
      Class<?> owner = method.getDeclaringClass();
      if (owner != standIn && owner != Object.class && !needsNoState(method)) {
        misfits.add("it has an unknown " + owner.getSimpleName() + "." + method.getName());
      }
    }
  }

  /** Scala's default arguments are constants, and the blocking upload only awaits the other. */
  private static boolean needsNoState(Method method) {
    return Modifier.isStatic(method.getModifiers())
        || method.getName().contains("$default$")
        || method.getName().equals("uploadBlockSync");
  }
}
