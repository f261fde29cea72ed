package io.multirail.lab.verbs;

import static java.util.stream.Collectors.toList;

import com.google.gson.Gson;
import com.sun.management.OperatingSystemMXBean;
import io.multirail.block.BlockData;
import io.multirail.block.FetchException;
import io.multirail.block.FetchListener;
import io.multirail.block.FetchSession;
import io.multirail.config.Settings;
import io.multirail.engine.Engine;
import io.multirail.engine.EngineBuilder;
import io.multirail.lab.peers.Aliases;
import io.multirail.rail.BandwidthSource;
import io.multirail.rail.Cidr;
import io.multirail.rail.Rail;
import io.multirail.rail.RailKind;
import io.multirail.security.Security;
import io.multirail.serve.Block;
import io.multirail.serve.BlockSource;
import io.multirail.status.Usage;
import io.multirail.wire.Advertisement;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Two engines in one process that has the null card preloaded. One fetches blocks of a cached file
 * from the other, and frees them unread.
 *
 * <p>The arguments are the file, the seconds to measure, the queue pairs, and KEY=VALUE settings.
 * With {@code peers=N} the server appears as so many, and each is asked for a batch of small
 * blocks. It prints a {@link Cost} as JSON.
 */
public final class CostMain implements FetchListener {
  private static final int LARGE_BYTES = 8 << 20;
  private static final int SMALL_BYTES = 64 << 10;
  private static final int SMALL_PER_BATCH = 8;

  /** As in Spark. */
  private static final int BYTES_IN_FLIGHT = 48 << 20;

  private static final int MAX_WARM_UP_RUNS = 40;

  /** Of one core. */
  private static final double QUIET_COMPILER = 0.03;

  private static final double GIB = 1 << 30;

  private final int blockBytes;
  private final int batch;
  private final int blocksInFlight;
  private final Semaphore room;
  private final Queue<BlockData> arrived = new ConcurrentLinkedQueue<>();
  private final Engine fetcher;
  private final List<Advertisement> peers;
  private final long blocksInFile;
  private volatile @Nullable FetchException failure;
  private long nextBlock;

  private CostMain(Engine fetcher, Advertisement server, int peerCount, long fileBytes) {
    this.fetcher = fetcher;
    peers = IntStream.range(0, peerCount).mapToObj(n -> Aliases.of(server, n)).collect(toList());
    blockBytes = blockBytes(peerCount);
    batch = peerCount == 1 ? 1 : SMALL_PER_BATCH;
    blocksInFlight = BYTES_IN_FLIGHT / blockBytes;
    room = new Semaphore(blocksInFlight);
    blocksInFile = fileBytes / blockBytes;
  }

  private static int blockBytes(int peerCount) {
    return peerCount == 1 ? LARGE_BYTES : SMALL_BYTES;
  }

  public static void main(String[] args) throws IOException, InterruptedException {
    Path file = Path.of(args[0]);
    double seconds = Double.parseDouble(args[1]);
    int links = Integer.parseInt(args[2]);
    Map<String, String> settings = new HashMap<>(Map.of("fallback", "false"));
    Stream.of(args)
        .skip(3)
        .map(each -> each.split("=", 2))
        .forEach(each -> settings.put(each[0], each[1]));
    int peerCount = Integer.parseInt(Objects.requireNonNullElse(settings.remove("peers"), "1"));
    int blockBytes = blockBytes(peerCount);
    BlockSource source =
        (app, id) -> Block.ofFile(file, Long.parseLong(id) * blockBytes, blockBytes);
    try (Engine server = engine("serving", "127.0.0.3", links, settings).source(source).start();
        Engine fetcher = engine("fetching", "127.0.0.2", links, settings).start()) {
      CostMain run = new CostMain(fetcher, server.advertisement(), peerCount, Files.size(file));
      run.warmUp(seconds / 3);
      System.out.println(new Gson().toJson(run.measure(seconds)));
    }
  }

  @Override
  public void onBlock(String blockId, BlockData data) {
    arrived.add(data);
    room.release();
  }

  @Override
  public void onFailure(List<String> blockIds, FetchException cause) {
    failure = cause;
    room.release(blockIds.size());
  }

  private static EngineBuilder engine(
      String name, String address, int links, Map<String, String> settings) {
    Rail rail =
        Rail.builder(name, RailKind.ROCE, Cidr.parse(address + "/8"))
            .bandwidth(200_000, BandwidthSource.STATED)
            .links(links)
            .build();
    return Engine.builder(Settings.of(settings), Security.open("lab"))
        .peerTimeout(Duration.ofSeconds(5))
        .rails(List.of(rail));
  }

  /** In short runs, so that the compiler also sees one begin and end, until it has little to do. */
  private void warmUp(double secondsEach) throws IOException, InterruptedException {
    int quietRuns = 0;
    for (int i = 0; i < MAX_WARM_UP_RUNS && quietRuns < 2; i++) {
      long before = compilersNanos();
      measure(secondsEach);
      quietRuns =
          (compilersNanos() - before) / 1e9 < QUIET_COMPILER * secondsEach ? quietRuns + 1 : 0;
    }
  }

  private Cost measure(double seconds) throws IOException, InterruptedException {
    double[] before = cpuSeconds();
    long copiedBefore = copiedBytes();
    double bytes = (double) fetchFor(seconds) * blockBytes;
    double[] used = cpuSeconds();
    Arrays.setAll(used, i -> (used[i] - before[i]) / (bytes / GIB));
    double copied = (copiedBytes() - copiedBefore) / bytes;
    return new Cost(used, copied);
  }

  /** Returns the number of blocks. */
  private long fetchFor(double seconds) throws IOException, InterruptedException {
    long first = nextBlock;
    long end = System.nanoTime() + Math.round(seconds * 1e9);
    try (FetchSession session = fetcher.newSession()) {
      while (System.nanoTime() - end < 0 && failure == null) {
        room.acquire(batch);
        freeArrived();
        Advertisement peer = peers.get((int) (nextBlock / batch % peers.size()));
        List<String> ids = new ArrayList<>(batch);
        while (ids.size() < batch) {
          ids.add(Long.toString(nextBlock++ % blocksInFile));
        }
        session.fetch(peer, ids, this);
      }
      room.acquire(blocksInFlight);
      freeArrived();
      room.release(blocksInFlight);
    }
    if (failure != null) {
      throw new IOException(failure);
    }
    return nextBlock - first;
  }

  private void freeArrived() {
    for (BlockData data = arrived.poll(); data != null; data = arrived.poll()) {
      data.close();
    }
  }

  private long copiedBytes() {
    return fetcher.status().usage.get(Usage.Of.COPIED_BYTES);
  }

  /** In the order of {@link Cost}'s fields. */
  private static double[] cpuSeconds() throws IOException {
    List<String> names =
        List.of(
            "multirail-rdma-fetching.*",
            "main",
            "multirail-rdma-serving.*",
            "multirail-(disk|rdma-helper).*");
    double[] seconds = new double[names.size() + 1];
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    for (ThreadInfo thread : threads.dumpAllThreads(false, false, 0)) {
      for (int i = 0; i < names.size(); i++) {
        if (thread.getThreadName().matches(names.get(i))) {
          seconds[i] += threads.getThreadCpuTime(thread.getThreadId()) / 1e9;
        }
      }
    }
    long all = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getProcessCpuTime();
    seconds[names.size()] = (all - compilersNanos()) / 1e9 - Arrays.stream(seconds).sum();
    return seconds;
  }

  /** Compiling is paid once, and not for each GiB. */
  private static long compilersNanos() throws IOException {
    long nanos = 0;
    try (DirectoryStream<Path> threads = Files.newDirectoryStream(Path.of("/proc/self/task"))) {
      for (Path thread : threads) {
        if (Files.readString(thread.resolve("comm")).contains("CompilerThre")) {
          nanos += Long.parseLong(Files.readString(thread.resolve("schedstat")).split(" ", 2)[0]);
        }
      }
    }
    return nanos;
  }
}
