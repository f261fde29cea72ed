package io.multirail.rdma.builtin;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.multirail.rdma.verbs.AsyncEvent;
import io.multirail.rdma.verbs.Device;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/**
 * An open RDMA device. librdmacm gives the whole process one of each, so all its ports and engines
 * share one stream of async events. Any thread may call it.
 */
final class Card {
  @GuardedBy("OPEN")
  private static final Map<Long, Card> OPEN = new HashMap<>();

  /**
   * Their providers lock the completion queue, and take a destroyed queue pair's entries out of it.
   */
  private static final Set<String> SAFE_DRIVERS =
      Set.of("mlx4_core", "mlx5_core", "ice", "i40e", "bnxt_en");

  private static final int BROADCOM_QUEUE_PAIR_BYTES = 52 << 10;

  final long handle;

  /** Of its PCI function; empty for a software device. */
  private final String driver;

  /** Negative if unknown. */
  final int numaNode;

  private final int vectors;
  private final List<Consumer<AsyncEvent>> users = new CopyOnWriteArrayList<>();

  /** So that the executors of a host do not all start at the first vector. */
  private final int firstVector;

  private volatile boolean removed;

  private Card(long handle, int vectors) {
    this.handle = handle;
    this.vectors = Math.max(1, vectors);
    Path folder = Path.of(NativeVerbs.sysfsFolder(handle));
    numaNode = nodeOf(folder);
    driver = driverOf(folder);
    firstVector = (int) (ProcessHandle.current().pid() % this.vectors);
  }

  /** The user hears of every event, on whichever thread reads it, until it leaves. */
  static Card join(long handle, int vectors, Consumer<AsyncEvent> user) {
    synchronized (OPEN) {
      Card card = OPEN.computeIfAbsent(handle, any -> new Card(handle, vectors));
      card.users.add(user);
      return card;
    }
  }

  boolean destroysSafely() {
    return SAFE_DRIVERS.contains(driver);
  }

  int queuePairBytes() {
    return driver.equals("bnxt_en") ? BROADCOM_QUEUE_PAIR_BYTES : Device.USUAL_QUEUE_PAIR_BYTES;
  }

  int vectorFor(int number) {
    return (firstVector + number) % vectors;
  }

  void readEvents() throws IOException {
    long[] fields = new long[2];
    while (NativeVerbs.nextAsyncEvent(handle, fields)) {
      AsyncEvent.Type.of((int) fields[0])
          .map(type -> new AsyncEvent(type, fields[1]))
          .ifPresent(event -> users.forEach(user -> user.accept(event)));
    }
  }

  void onRemoved() {
    removed = true;
  }

  /** Most drivers cannot finish a removal while a process has the device open. */
  void leave(Consumer<AsyncEvent> user) {
    synchronized (OPEN) {
      users.remove(user);
      if (users.isEmpty()) {
        OPEN.remove(handle);
        if (removed) {
          NativeVerbs.letGoOfRemovedCard(handle);
        }
      }
    }
  }

  private static int nodeOf(Path sysfsFolder) {
    try {
      return Integer.parseInt(Files.readString(sysfsFolder.resolve("device/numa_node")).strip());
    } catch (IOException softwareDevice) {
      return -1;
    }
  }

  private static String driverOf(Path sysfsFolder) {
    try {
      return String.valueOf(
          Files.readSymbolicLink(sysfsFolder.resolve("device/driver")).getFileName());
    } catch (IOException softwareDevice) {
      return "";
    }
  }
}
