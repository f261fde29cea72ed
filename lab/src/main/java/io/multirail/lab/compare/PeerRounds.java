package io.multirail.lab.compare;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toCollection;

import io.multirail.lab.LabException;
import io.multirail.lab.net.Fabric;
import io.multirail.lab.net.Lab;
import io.multirail.lab.peers.Layout;
import io.multirail.lab.peers.MapFiles;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Has the contenders take turns on the files of one block size. They keep their JVMs from cell to
 * cell, so cells must come with the fewest peers first: each then needs all that the last one held.
 */
final class PeerRounds implements AutoCloseable {
  private static final Duration WRITING_LIMIT = Duration.ofMinutes(5);

  private final Fabric fabric;
  private final Layout layout;
  private final PeerJvms jvms;
  private final PeerOptions options;
  private final Path files;
  private final Map<Contender, Ends> running = new EnumMap<>(Contender.class);

  PeerRounds(Lab lab, Layout layout, PeerJvms jvms, PeerOptions options) {
    this.fabric = Ends.fabric(lab);
    this.layout = layout;
    this.jvms = jvms;
    this.options = options;
    files = lab.scratch().resolve("shuffle");
    jvms.command(fabric.master(), MapFiles.class, layout).args(files).output(WRITING_LIMIT);
  }

  /**
   * @param recordings the folder for flight recordings, or null for none
   */
  Cell measure(int peers, @Nullable Path recordings) {
    Cell cell = new Cell(peers, layout.blockKib);
    Duration slot = Sample.duration(options.seconds);
    List<Contender> order =
        options.contenders.stream().distinct().collect(toCollection(ArrayList::new));
    order.forEach(contender -> attempt(cell, contender, () -> startIfNeeded(contender, peers)));
    round(cell, order, (contender, ends) -> ends.warm(peers, slot));
    round(cell, order, (contender, ends) -> ends.jvms().forEach(Proc::resetPeak));
    round(cell, order, (contender, ends) -> recorder(cell, contender, ends, recordings).start());
    for (int i = 0; i < options.repeats; i++) {
      round(cell, order, (contender, ends) -> cell.add(contender, ends.measure(peers, slot)));
      // So that a steady drift favours neither.
      Collections.reverse(order);
    }
    round(cell, order, (contender, ends) -> recorder(cell, contender, ends, recordings).stop());
    round(cell, order, (contender, ends) -> ends.checkRoute());
    return cell;
  }

  @Override
  public void close() {
    running.values().forEach(Ends::close);
  }

  private void startIfNeeded(Contender contender, int peers) {
    if (!running.containsKey(contender)) {
      Ends ends = new Ends(fabric, contender, jvms, layout, files, options.tasks);
      running.put(contender, ends);
      ends.warm(peers, Sample.duration(options.warmupSeconds));
    }
  }

  private void round(Cell cell, List<Contender> order, BiConsumer<Contender, Ends> turn) {
    for (Contender contender : order) {
      if (!cell.isVoid(contender)) {
        attempt(
            cell, contender, () -> turn.accept(contender, requireNonNull(running.get(contender))));
      }
    }
  }

  /** A failure costs the contender this cell and its JVMs, and it gets new ones for the next. */
  private void attempt(Cell cell, Contender contender, Runnable step) {
    try {
      step.run();
    } catch (LabException e) {
      // A process's command line and output are left to its log.
      String reason = String.valueOf(e.getMessage()).lines().findFirst().orElse("");
      cell.makeVoid(
          contender, reason.replaceFirst("^nsenter .* io\\.multirail\\.lab\\.peers\\.", ""));
      Ends failed = running.remove(contender);
      if (failed != null) {
        failed.close();
      }
    }
  }

  private static Recorder recorder(
      Cell cell, Contender contender, Ends ends, @Nullable Path folder) {
    Path name = Path.of("many-peers-" + cell + "-" + contender);
    return folder == null
        ? new Recorder(List.of(), name)
        : new Recorder(ends.jvms(), folder.resolve(name));
  }
}
