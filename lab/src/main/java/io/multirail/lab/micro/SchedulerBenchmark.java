package io.multirail.lab.micro;

import io.multirail.config.SchedulerKind;
import io.multirail.fetch.schedule.Flow;
import io.multirail.fetch.schedule.Lane;
import io.multirail.fetch.schedule.Scheduler;
import java.util.ArrayList;
import java.util.List;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;

/** All that the scheduler does for one slice, on simulated wires that are always backlogged. */
public class SchedulerBenchmark extends Microbenchmark {
  private static final long BACKLOG_BYTES = 256 << 20;

  @Param public SchedulerKind kind = SchedulerKind.ADAPTIVE;

  @Param({"2", "8"})
  public int paths;

  private final List<Wire> wires = new ArrayList<>();
  private Scheduler scheduler = Scheduler.of(kind);
  private long nowNanos;

  @Setup
  public void layWires() {
    scheduler = Scheduler.of(kind);
    for (int i = 1; i <= paths; i++) {
      wires.add(new Wire(10_000 * i));
    }
  }

  @Benchmark
  public int slice() {
    Wire wire = scheduler.laneForSlice(wires, BACKLOG_BYTES, nowNanos);
    while (wire == null) {
      deliverNext();
      wire = scheduler.laneForSlice(wires, BACKLOG_BYTES, nowNanos);
    }
    int bytes = scheduler.sliceBytes(wire, wires, BACKLOG_BYTES);
    wire.request(bytes, nowNanos);
    return bytes;
  }

  private void deliverNext() {
    Wire first = wires.get(0);
    for (int i = 1; i < paths; i++) {
      first = wires.get(i).nextDueNanos() < first.nextDueNanos() ? wires.get(i) : first;
    }
    nowNanos = first.nextDueNanos();
    first.deliver();
  }

  /** Keeps its requests in a ring, so that any allocation is the scheduler's. */
  private static final class Wire implements Lane {
    @Override
    public int connections() {
      return 2;
    }

    private static final int RING = 1024;

    private final int mbps;
    private final Flow flow;
    private final int[] sizes = new int[RING];
    private final long[] requestedNanos = new long[RING];
    private final long[] dueNanos = new long[RING];
    private int oldest;
    private int count;
    private long busyUntilNanos;

    Wire(int mbps) {
      this.mbps = mbps;
      this.flow = new Flow(mbps, 100, 0);
    }

    void request(int bytes, long nowNanos) {
      int slot = (oldest + count++) % RING;
      busyUntilNanos = Math.max(busyUntilNanos, nowNanos) + bytes * 8_000L / mbps;
      sizes[slot] = bytes;
      requestedNanos[slot] = nowNanos;
      dueNanos[slot] = busyUntilNanos;
      flow.onRequest(bytes, nowNanos);
    }

    long nextDueNanos() {
      return count == 0 ? Long.MAX_VALUE : dueNanos[oldest];
    }

    void deliver() {
      flow.onSettled(sizes[oldest]);
      flow.onDelivered(sizes[oldest], requestedNanos[oldest], 0, dueNanos[oldest]);
      oldest = (oldest + 1) % RING;
      count--;
    }

    @Override
    public Flow flow() {
      return flow;
    }

    @Override
    public boolean acceptsRequest() {
      return count < RING;
    }

    @Override
    public int maxSliceBytes() {
      return 2 << 20;
    }
  }
}
