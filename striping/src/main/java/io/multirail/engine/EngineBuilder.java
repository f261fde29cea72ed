package io.multirail.engine;

import io.multirail.block.SpillFiles;
import io.multirail.config.Settings;
import io.multirail.live.Platform;
import io.multirail.live.ProcessIdentity;
import io.multirail.rail.Rail;
import io.multirail.security.Security;
import io.multirail.select.Protection;
import io.multirail.serve.BlockSource;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What an adapter tells an {@link Engine} beyond the settings. */
public final class EngineBuilder {
  final Settings settings;
  final Security security;
  final ProcessIdentity process = new ProcessIdentity();
  @Nullable BlockSource source;
  SpillFiles spillFiles = () -> Files.createTempFile("multirail-", ".spill");
  Duration peerTimeout = Duration.ofMinutes(2);
  long directMemoryBytes = Long.MAX_VALUE;
  @Nullable List<Rail> rails;
  Protection protection = Protection.NONE;
  Platform platform = new JvmPlatform();

  EngineBuilder(Settings settings, Security security) {
    this.settings = settings;
    this.security = security;
  }

  /** What logs call this process, here and at its peers. */
  public EngineBuilder name(String value) {
    process.name = value;
    return this;
  }

  /** The blocks to serve. Without a source the engine only fetches, and opens no port. */
  public EngineBuilder source(BlockSource value) {
    source = value;
    return this;
  }

  public EngineBuilder spillFiles(SpillFiles value) {
    spillFiles = value;
    return this;
  }

  /** How long a peer may be silent on all paths before its fetches fail. */
  public EngineBuilder peerTimeout(Duration value) {
    peerTimeout = value;
    return this;
  }

  /**
   * The direct memory that the process's container can spare for blocks; 0 keeps them on the heap.
   * A stated {@code maxMemory} overrides any value but 0.
   */
  public EngineBuilder directMemory(long bytes) {
    directMemoryBytes = bytes;
    return this;
  }

  /** Tells the processes of one host apart, for {@code locality=rotate}. */
  public EngineBuilder ordinal(int value) {
    process.ordinal = value;
    return this;
  }

  /**
   * The name or address at which Spark or Hadoop itself reaches this process; empty for the host's
   * name. That way is always a candidate, and the data gets at least its protection.
   */
  public EngineBuilder ownHost(String value) {
    process.ownHost = value;
    return this;
  }

  /** The TCP port of the job's own transfer here, since a site may protect only that one. */
  public EngineBuilder ownPort(int value) {
    process.ownPort = value;
    return this;
  }

  /** For {@link #rails}, which are otherwise used whatever protects the job's own traffic. */
  public EngineBuilder protection(Protection value) {
    protection = value;
    return this;
  }

  /** The engine closes it. */
  public EngineBuilder platform(Platform value) {
    platform = value;
    return this;
  }

  /** These rails for good, in place of those that discovery and the settings would give. */
  public EngineBuilder rails(List<Rail> value) {
    rails = List.copyOf(value);
    return this;
  }

  /** A rail that cannot be opened is left out with a warning; the engine starts even with none. */
  public Engine start() throws IOException {
    return new Engine(this);
  }
}
