package io.multirail.serve;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps served files open for a while, one descriptor for each version of a file, since every
 * reducer asks for the same ones. Only disk threads open or close a file; any thread may let go.
 */
final class OpenFiles {
  private static final Logger LOG = LoggerFactory.getLogger(OpenFiles.class);

  /** One version of a file, as one opener gives it. */
  final class Handle {
    final CacheSighting sighting = new CacheSighting();

    private final FileVersion version;
    private final Block.FileOpener opener;

    /** Held while the file is opened, so that those who want it at once share one open. */
    private final Object opening = new Object();

    private volatile @Nullable FileChannel channel;

    // Guarded by the enclosing instance.
    private int holders;
    private long usedInRound;

    private Handle(FileBlock block) {
      version = block.version;
      opener = block.opener;
    }

    /** Fails if the path no longer names this version, unless that is known and it is open. */
    FileChannel open(boolean knownCurrent) throws IOException {
      synchronized (opening) {
        FileChannel file = channel;
        if (file == null || !file.isOpen()) {
          file = openChecked();
          channel = file;
          return file;
        }
      }
      if (!knownCurrent) {
        version.requireCurrent();
      }
      return Objects.requireNonNull(channel);
    }

    void letGo() {
      boolean orphaned;
      synchronized (OpenFiles.this) {
        orphaned = --holders == 0 && stopped && handles.remove(this) != null;
      }
      if (orphaned) {
        close(); // No sweep will come, and the transports' threads have ended.
      }
    }

    private FileChannel openChecked() throws IOException {
      FileChannel file = opener.open(version.path);
      try {
        // Looked at after opening, so a file swapped in between is noticed too.
        version.requireCurrent();
        return file;
      } catch (IOException e) {
        file.close();
        throw e;
      }
    }

    private void close() {
      FileChannel file = channel;
      try {
        if (file != null) {
          file.close();
        }
      } catch (IOException e) {
        LOG.debug("Could not close a served file", e);
      }
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Handle
          && opener.equals(((Handle) other).opener)
          && version.isSameAs(((Handle) other).version);
    }

    @Override
    public int hashCode() {
      return version.path.hashCode() * 31 + opener.hashCode();
    }
  }

  private final int limit;

  /** The least recently used comes first. */
  @GuardedBy("this")
  private final Map<Handle, Handle> handles = new LinkedHashMap<>(16, 0.75f, true);

  @GuardedBy("this")
  private long round;

  @GuardedBy("this")
  private boolean stopped;

  OpenFiles(int limit) {
    this.limit = limit;
  }

  /** The caller must let go of it. */
  Handle hold(FileBlock block) {
    Handle handle;
    List<Handle> evicted;
    synchronized (this) {
      handle = handles.computeIfAbsent(new Handle(block), key -> key);
      handle.holders++;
      handle.usedInRound = round;
      evicted = handles.size() > limit ? removeUnheld(handles.size() - limit, round) : List.of();
    }
    evicted.forEach(Handle::close);
    return handle;
  }

  /** Closes the files unused for that many calls, as a deleted one keeps its space. */
  void closeIdle(int rounds, Executor disk) {
    List<Handle> idle;
    synchronized (this) {
      idle = removeUnheld(Integer.MAX_VALUE, round++ - rounds);
    }
    if (!idle.isEmpty()) {
      disk.execute(() -> idle.forEach(Handle::close));
    }
  }

  /** Those still held are closed when they are let go. */
  void closeAll(Executor disk) {
    synchronized (this) {
      stopped = true;
    }
    closeIdle(0, disk);
  }

  @GuardedBy("this")
  private List<Handle> removeUnheld(int most, long usedByRound) {
    List<Handle> removed = new ArrayList<>();
    for (var each = handles.values().iterator(); each.hasNext() && removed.size() < most; ) {
      Handle handle = each.next();
      if (handle.usedInRound > usedByRound) {
        break;
      }
      if (handle.holders == 0) {
        each.remove();
        removed.add(handle);
      }
    }
    return removed;
  }
}
