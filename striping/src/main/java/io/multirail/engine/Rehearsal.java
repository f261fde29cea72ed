package io.multirail.engine;

import io.multirail.block.BlockData;
import io.multirail.block.Destination;
import io.multirail.block.FetchException;
import io.multirail.block.FetchListener;
import io.multirail.block.FetchSession;
import io.multirail.config.EngineOptions;
import io.multirail.config.Settings;
import io.multirail.fetch.Fetcher;
import io.multirail.host.ThisHost;
import io.multirail.memory.Landings;
import io.multirail.memory.PagePool;
import io.multirail.rail.Cidr;
import io.multirail.rail.Rail;
import io.multirail.rail.RailKind;
import io.multirail.rail.RateLimiter;
import io.multirail.security.Security;
import io.multirail.select.Protection;
import io.multirail.serve.Block;
import io.multirail.serve.ListeningPort;
import io.multirail.serve.Server;
import io.multirail.wire.Advertisement;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.atomic.LongAdder;

/**
 * One fetch from itself, in memory. A JVM's first fetch loads and links hundreds of classes at each
 * end, and this lets a thread do so for which no task waits. It shares nothing with any engine.
 */
final class Rehearsal implements FetchListener {
  static final List<String> BLOCKS = List.of("first", "second");
  static final int BLOCK_BYTES = 100;

  private long fetchedBytes;

  private Rehearsal() {}

  /** On the calling thread alone. Returns how many bytes came. */
  static long run() {
    Queue<Runnable> due = new ArrayDeque<>();
    Settings settings = Settings.of(Map.of());
    EngineOptions options =
        new EngineOptions(UUID.randomUUID(), settings, Security.open(""), Duration.ofMinutes(1));
    PagePool pages = new PagePool(0, PagePool.PAGE_BYTES);
    Block block = Block.ofBytes(ByteBuffer.allocate(BLOCK_BYTES));
    Server server = new Server(options, (app, id) -> block, pages, due::add, System::nanoTime);
    ListeningPort entrance = new ListeningPort(new LongAdder(), new RateLimiter());
    Landings landings = new Landings(pages, Rehearsal::noFile, due::add);
    Fetcher fetcher = new Fetcher(options, landings, new ThisHost().routes(), System::nanoTime);
    Rail rail = Rail.builder("memory", RailKind.TCP, Cidr.parse("127.0.0.1/8")).build();
    fetcher.use(
        Map.of(rail, new MemoryTransport(due::add, link -> server.accept(link, entrance))),
        settings,
        Protection.NONE);

    Rehearsal listener = new Rehearsal();
    try (FetchSession session = fetcher.newSession()) {
      Advertisement self = new Advertisement(options.processId, "a rehearsal", Map.of(rail, 1));
      session.fetch(self, BLOCKS, Destination.PAGES, listener);
      while (!due.isEmpty()) {
        due.remove().run();
      }
      fetcher.tick();
    }
    return listener.fetchedBytes;
  }

  @Override
  public void onBlock(String blockId, BlockData data) {
    try (data) {
      fetchedBytes += data.length();
    }
  }

  @Override
  public void onFailure(List<String> blockIds, FetchException cause) {}

  private static Path noFile() throws IOException {
    throw new IOException("A rehearsal spills nothing");
  }
}
