package io.multirail.rdma.stream;

import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.rdma.FakeFabric;
import io.multirail.rdma.Recorder;
import io.multirail.rdma.pool.Memlock;
import io.multirail.rdma.pool.PinBudget;
import io.multirail.rdma.pool.PinLimit;
import io.multirail.rdma.pool.PinShares;
import io.multirail.rdma.pool.PortSendMemory;
import io.multirail.rdma.pool.RegionPool;
import io.multirail.rdma.verbs.Device;
import io.multirail.rdma.verbs.Region;
import io.multirail.transport.Message;
import io.multirail.transport.SendBuffer;
import io.multirail.transport.SendMemory;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Random;

/** A process's pools, and streams whose cards move only when a test says so. */
final class SimulatedHost {
  final FakeFabric fabric = new FakeFabric();
  final RegionPool serving;
  final RegionPool fetching;
  final PortSendMemory sendMemory;

  SimulatedHost(long maxPinnedBytes, int sliceBytes) throws IOException {
    this(maxPinnedBytes, 0, sliceBytes);
  }

  SimulatedHost(long workingBytes, long surplusBytes, int sliceBytes) throws IOException {
    PinBudget budget =
        new PinBudget(
            new PinLimit(Memlock.UNLIMITED, workingBytes + surplusBytes, 0),
            new PinShares(0, 0, workingBytes / 4, surplusBytes),
            sliceBytes,
            4096,
            change -> {});
    Device device = fabric.open(InetAddress.getLoopbackAddress(), 0);
    serving = new RegionPool(device, budget, PinBudget.Use.SERVING, budget.bufferBytes);
    fetching = new RegionPool(device, budget, PinBudget.Use.FETCHING, budget.bufferBytes);
    sendMemory = new PortSendMemory(device, budget, 1, 0);
  }

  /** Returns the connector's end. */
  End connectTo(SimulatedHost listener) throws IOException {
    End near = new End(this, true);
    near.peer = new End(listener, false);
    near.peer.peer = near;
    return near;
  }

  /** What is still lent out, once the idle buffers have been freed. */
  long closeAndCountPinnedBytes() {
    serving.close();
    fetching.close();
    sendMemory.close();
    return fabric.host.pinnedBytes.get();
  }

  private static Region memory(int bytes) {
    return new Region(ByteBuffer.allocate(bytes), 0, 0, () -> {});
  }

  static final class End {
    final Stream stream;
    final Recorder received = new Recorder();
    final ByteArrayOutputStream sent = new ByteArrayOutputStream();
    final Queue<Region> postedReceives = new ArrayDeque<>();
    End peer;
    boolean holdsFirstSlab = true;
    int unreleased;
    int sendCount;
    int largestSendBytes;
    long mostLargeReceives;
    long gatheredBytes;

    private final Queue<Region> postedSends = new ArrayDeque<>();
    private final Queue<Integer> receiveCompletions = new ArrayDeque<>();
    private final SendMemory sendMemory;
    private int sendCompletions;

    /** Like the rail's thread, it posts only when something has happened to this stream. */
    private boolean scheduled = true;

    End(SimulatedHost host, boolean connector) throws IOException {
      sendMemory = host.sendMemory;
      Region firstSlab = memory(Stream.FIRST_SLAB_BYTES);
      Runnable onFree =
          () -> {
            assertThat(postedReceives).noneMatch(posted -> posted.whole.equals(firstSlab));
            holdsFirstSlab = false;
          };
      stream =
          new Stream(
              connector,
              memory(Stream.SLAB_BYTES),
              firstSlab,
              onFree,
              host.serving,
              host.fetching,
              Message::release);
      stream.postReceives(postedReceives::addAll);
    }

    /** Queues random bytes, in random parts. */
    void send(int bytes, Random random) {
      byte[] payload = new byte[bytes];
      random.nextBytes(payload);
      sent.writeBytes(payload);
      List<Message.Part> parts = new ArrayList<>();
      List<SendBuffer> pinned = new ArrayList<>();
      for (int at = 0; at < bytes; ) {
        int length = random.nextBoolean() ? bytes - at : 1 + random.nextInt(bytes - at);
        List<SendBuffer> buffers = random.nextBoolean() ? sendMemory.take(length) : List.of();
        pinned.addAll(buffers);
        if (buffers.isEmpty()) {
          parts.add(new Message.BufferPart(ByteBuffer.wrap(payload, at, length)));
          at += length;
        }
        for (SendBuffer buffer : buffers) {
          at += buffer.bytes().put(payload, at, buffer.bytes().remaining()).position();
          parts.add(Message.BufferPart.of(buffer));
        }
      }
      unreleased++;
      stream.send(
          new Message(
              parts,
              () -> {
                pinned.forEach(SendBuffer::release);
                unreleased--;
              }));
      scheduled = true;
    }

    void schedule() {
      scheduled = true;
    }

    void tick() {
      if (stream.needsTicks()) {
        stream.tick();
        scheduled = true;
      }
    }

    /** Lets one of the four things that can happen next happen, and returns whether it could. */
    boolean step(int which) throws IOException {
      if (which == 0 && scheduled) {
        stream.postReceives(postedReceives::addAll);
        scheduled = stream.postSends(postedSends::addAll);
        mostLargeReceives =
            Math.max(mostLargeReceives, postedReceives.stream().filter(Buffers::isLarge).count());
        assertThat(postedReceives.size()).isLessThanOrEqualTo(Stream.MAX_RECEIVES);
        assertThat(postedSends.size() + sendCompletions).isLessThanOrEqualTo(Stream.MAX_SENDS);
        assertThat(postedSends.size()).as("credit").isLessThanOrEqualTo(peer.postedReceives.size());
      } else if (which == 1 && !postedSends.isEmpty()) {
        Region send = postedSends.remove();
        gatheredBytes += send.tail() == null ? 0 : send.tail().bytes.limit();
        int bytes = FakeFabric.deliver(send, peer.postedReceives.remove());
        peer.receiveCompletions.add(bytes);
        largestSendBytes = Math.max(largestSendBytes, bytes);
        sendCount++;
        sendCompletions++;
      } else if (which == 2 && sendCompletions > 0) {
        sendCompletions--;
        stream.onSent();
        scheduled = true;
      } else if (which == 3 && !receiveCompletions.isEmpty()) {
        stream.onReceived(receiveCompletions.remove(), received);
        scheduled = true;
      } else {
        return false;
      }
      return true;
    }
  }
}
