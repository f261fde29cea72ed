package io.multirail.config;

import io.multirail.rail.Cause;
import io.multirail.rail.Cause.Code;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A settings file that may be edited. A text counts once it has stayed the same from one look to
 * the next, so one that is being written does not. A missing file is an empty one. For one thread.
 */
public final class WatchedFile {
  private static final Logger LOG = LoggerFactory.getLogger(WatchedFile.class);

  /** Of a file that is written again and again, as by a tool that enforces it. */
  private static final int LOOKS_TO_TRUST_REWRITES = 3;

  private static final int LOOKS_TO_WARN = 10;

  private final Path file;
  private final Consumer<List<Assignment>> reader;
  private List<Object> lastSeen = List.of();
  private List<Object> lastTaken = List.of("never");
  private Object lastWritten = "";
  private int sameLooks;
  private int unsettledLooks;
  private volatile @Nullable Cause refusal;

  /** {@code reader} takes each version's lines, or throws and takes none. */
  public WatchedFile(Path file, Consumer<List<Assignment>> reader) {
    this.file = file;
    this.reader = reader;
  }

  /** Why its present text is not in force. Any thread may ask. */
  public Optional<Cause> refusal() {
    return Optional.ofNullable(refusal);
  }

  public void look() {
    List<Object> version = new ArrayList<>();
    Object written = "";
    Runnable take;
    try {
      written = Files.getLastModifiedTime(file);
      List<Assignment> lines = Assignment.read(file);
      lines.forEach(line -> version.add(List.of(line.key, line.value)));
      take = () -> offer(lines);
    } catch (NoSuchFileException e) {
      version.add("missing");
      take = () -> offer(List.of());
    } catch (IOException e) {
      version.add(e.toString());
      take = () -> refuse(file + " cannot be read: " + e);
    } catch (SettingsException e) {
      version.add(e.toString());
      take = () -> refuse(String.valueOf(e.getMessage()));
    }
    boolean rewritten = !written.equals(lastWritten);
    lastWritten = written;
    // Each rewrite empties the file first.
    if (!version.isEmpty() || !rewritten) {
      sameLooks = version.equals(lastSeen) ? sameLooks + 1 : 1;
      lastSeen = version;
    }
    boolean settled =
        version.equals(lastSeen)
            && (version.isEmpty()
                ? !rewritten
                : sameLooks >= (rewritten ? LOOKS_TO_TRUST_REWRITES : 2));
    unsettledLooks = settled || version.equals(lastTaken) ? 0 : unsettledLooks + 1;
    if (unsettledLooks == LOOKS_TO_WARN) {
      LOG.warn(
          "{} keeps changing. The settings in force stay until it has stayed the same for a second.",
          file);
    }
    if (settled && !version.equals(lastTaken)) {
      take.run();
      lastTaken = version;
    }
  }

  private void offer(List<Assignment> lines) {
    try {
      reader.accept(lines);
      refusal = null;
    } catch (SettingsException e) {
      refuse(String.valueOf(e.getMessage()));
    }
  }

  private void refuse(String why) {
    refusal = new Cause(Code.BAD_SETTINGS, why, "the earlier settings stay in force");
    LOG.warn("{}. The settings in force stay until the file is corrected.", why);
  }
}
