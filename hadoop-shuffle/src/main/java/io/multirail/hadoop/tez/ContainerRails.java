package io.multirail.hadoop.tez;

import io.multirail.config.Settings;
import io.multirail.engine.Engine;
import io.multirail.hadoop.HadoopSettings;
import io.multirail.hadoop.NodeServices;
import io.multirail.hadoop.ReducerMemory;
import io.multirail.hadoop.ShuffleTls;
import io.multirail.security.Security;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.LocalDirAllocator;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.security.ssl.SSLFactory;
import org.apache.hadoop.yarn.api.ApplicationConstants.Environment;
import org.jspecify.annotations.Nullable;

/**
 * The engine of a container. Its tasks share it, and so its connections, while their settings
 * agree.
 */
final class ContainerRails {
  private static final String LOCAL_DIRS = "multirail.spill.dirs";
  private static final String PARALLEL_COPIES = "tez.runtime.shuffle.parallel.copies";

  /** Tez gives the heap four fifths of a container, and tells a task nothing of its size. */
  private static final int HEAP_PER_REST = 4;

  private static final long MIN_WINDOW_BYTES = 4L << 20;

  private static @Nullable ContainerRails current;

  final Engine engine;
  final NodeServices services;

  /** How far each of Tez's fetchers is ahead of its reader. */
  final long windowBytes;

  private final List<Object> terms;
  private final ShuffleTls tls;

  private ContainerRails(List<Object> terms, Configuration conf, String job, byte[] secret)
      throws IOException {
    this.terms = terms;
    Settings settings = HadoopSettings.of(conf);
    ReducerMemory memory =
        new ReducerMemory(settings, Runtime.getRuntime().maxMemory() / HEAP_PER_REST);
    windowBytes =
        Math.max(
            MIN_WINDOW_BYTES,
            memory.readAheadBytes() / Math.max(1, conf.getInt(PARALLEL_COPIES, 20)));
    services = new NodeServices(settings, conf);
    tls = new ShuffleTls(SSLFactory.Mode.CLIENT, conf);
    Map<String, String> env = System.getenv();
    conf.set(
        LOCAL_DIRS,
        env.getOrDefault(Environment.LOCAL_DIRS.name(), System.getProperty("java.io.tmpdir")));
    LocalDirAllocator disks = new LocalDirAllocator(LOCAL_DIRS);
    String container = env.getOrDefault(Environment.CONTAINER_ID.name(), job);
    engine =
        Engine.builder(settings, tls.protect(Security.withSecret(job, secret)))
            .name(container)
            .ownHost(env.getOrDefault(Environment.NM_HOST.name(), ""))
            .ordinal(container.hashCode() & Integer.MAX_VALUE)
            .peerTimeout(HadoopSettings.peerTimeout(conf))
            .directMemory(memory.directBytes())
            .spillFiles(
                () ->
                    Path.of(
                        disks
                            .getLocalPathForWrite("multirail-" + UUID.randomUUID() + ".spill", conf)
                            .toUri()
                            .getPath()))
            .start();
  }

  /** Takes over {@code conf}, which is in MapReduce's terms. */
  static synchronized ContainerRails of(
      Configuration conf, boolean secure, String job, byte[] secret) throws IOException {
    conf.setBoolean(MRConfig.SHUFFLE_SSL_ENABLED_KEY, secure);
    List<Object> terms =
        List.of(job, secure, HadoopSettings.entriesOf(conf), HadoopSettings.peerTimeout(conf));
    if (current != null && !current.terms.equals(terms)) {
      current.engine.close();
      current.tls.close();
      current = null;
    }
    if (current == null) {
      current = new ContainerRails(terms, conf, job, secret);
    }
    return current;
  }
}
