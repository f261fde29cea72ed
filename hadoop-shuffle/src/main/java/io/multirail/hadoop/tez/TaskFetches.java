package io.multirail.hadoop.tez;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.multirail.config.Keys;
import io.multirail.config.SettingsException;
import io.multirail.engine.Engine;
import io.multirail.hadoop.HadoopSettings;
import io.multirail.hadoop.HostOutputs;
import io.multirail.hadoop.RailFailure;
import io.multirail.status.RailSnapshot;
import io.multirail.wire.Advertisement;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.CacheResponse;
import java.net.SocketTimeoutException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.tez.common.security.JobTokenSecretManager;
import org.apache.tez.common.security.TokenCache;
import org.apache.tez.dag.api.TezConfiguration;
import org.apache.tez.dag.records.TezTaskAttemptID;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides the way of each of one task's requests. Tez's fetchers call it, several at once. */
final class TaskFetches implements OutputBody.Listener, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(TaskFetches.class);
  private static final String SHUFFLE = "tez.runtime.shuffle.";
  private static final String FORBIDDEN = Keys.HADOOP_PREFIX + Keys.FALLBACK + " is false, and ";

  private final Configuration conf;
  private final String job;
  private final byte[] secret;
  private final JobTokenSecretManager signer;
  private final TaskCounters counters;
  private final Set<OutputBody> open = ConcurrentHashMap.newKeySet();

  /** The rails failed in the middle of these outputs. */
  private final Set<String> leftToHttp = ConcurrentHashMap.newKeySet();

  private boolean decided;
  private volatile boolean fallsBack = true;
  private @Nullable ContainerRails rails;

  /** On the container's main thread, whose user has the job's token. */
  TaskFetches(TezTaskAttemptID id, Configuration tez) {
    conf = inMapReducesTerms(tez);
    job = id.getDAGID().getApplicationId().toString().replace("application", "job");
    try {
      secret =
          TokenCache.getSessionToken(UserGroupInformation.getCurrentUser().getCredentials())
              .getPassword();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    signer = new JobTokenSecretManager(JobTokenSecretManager.createSecretKey(secret), conf);
    counters = new TaskCounters(id);
    if (conf.getBoolean(SHUFFLE + "use.async.http", false)) {
      standAside(SHUFFLE + "use.async.http is on, and that client passes the rails by");
    }
  }

  boolean isOwn(OutputRequest request) {
    return request.job.equals(job);
  }

  /** Null leaves the request to HTTP. A bad setting fails the task. */
  @Nullable CacheResponse answer(OutputRequest request, String urlHash) {
    ContainerRails engine = railsFor(request);
    CacheResponse response =
        engine == null || leftToHttp.removeAll(request.maps)
            ? null
            : overRails(engine, request, urlHash);
    if (response == null) {
      counters.onLeftToHttp(request.maps);
    }
    return response;
  }

  @Override
  public void onWhole(String map, long bytes) {
    counters.onWhole(map, bytes);
  }

  /** After a timeout Tez asks again for the rest, and blames neither the producer nor its host. */
  @Override
  public IOException onFailure(String map, RailFailure failure) {
    if (fallsBack) {
      leftToHttp.add(map);
    } else if (failure.map().isPresent()) {
      return failure;
    }
    LOG.warn(
        "Asking again for {}{}: {}", map, fallsBack ? ", over HTTP" : "", failure.getMessage());
    return new SocketTimeoutException(failure.getMessage());
  }

  @Override
  public void onClosed(OutputBody body) {
    open.remove(body);
  }

  /** A fetcher that is stopped while it connects never closes its answer. */
  @Override
  public void close() {
    for (OutputBody body : open) {
      try {
        body.close();
      } catch (IOException e) {
        LOG.debug("Could not close a spill file", e);
      }
    }
    counters.log();
  }

  private @Nullable CacheResponse overRails(
      ContainerRails engine, OutputRequest request, String urlHash) {
    List<HostOutputs> found = new ArrayList<>();
    try {
      engine.services.use(request.url, service -> found.add(lookUp(engine, service, request)));
    } catch (RailFailure failure) {
      if (Thread.currentThread().isInterrupted()) {
        return OutputResponse.refusal("The task is stopping");
      }
      return engine.services.fallsBackAfter(request.url, failure)
          ? null
          : OutputResponse.refusal(FORBIDDEN + failure.getMessage());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return OutputResponse.refusal("The task is stopping");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    OutputBody body = new OutputBody(found.get(0), request, this);
    open.add(body);
    return OutputResponse.of(
        Base64.getEncoder().encodeToString(signer.computeHash(urlHash.getBytes(UTF_8))), body);
  }

  /** Without HTTP to try, a lost output is reported in its turn, so that only it is made again. */
  private HostOutputs lookUp(ContainerRails engine, Advertisement service, OutputRequest request)
      throws IOException {
    HostOutputs outputs =
        new HostOutputs(
            engine.engine,
            engine.services,
            service,
            request.maps,
            request.reduce,
            engine.windowBytes);
    for (RailFailure failure : outputs.missing().values()) {
      if (fallsBack || failure.map().isEmpty() || Thread.currentThread().isInterrupted()) {
        outputs.close();
        throw failure;
      }
    }
    return outputs;
  }

  /** Only a task that fetches opens rails. Null if it cannot. */
  private synchronized @Nullable ContainerRails railsFor(OutputRequest request) {
    if (!decided) {
      fallsBack = HadoopSettings.of(conf).get(Keys.FALLBACK);
      String service = conf.get(TezConfiguration.TEZ_AM_SHUFFLE_AUXILIARY_SERVICE_ID, "");
      if (service.contains("tez")) {
        standAside(
            TezConfiguration.TEZ_AM_SHUFFLE_AUXILIARY_SERVICE_ID
                + " names "
                + service
                + ", and only mapreduce_shuffle has rails");
      } else {
        try {
          rails = ContainerRails.of(conf, request.isSecure(), job, secret);
        } catch (IOException | RuntimeException | LinkageError e) {
          standAside("the rails did not open: " + e);
        }
      }
      counters.publish(rails == null ? List::of : statusOf(rails.engine));
      decided = true;
    }
    return rails;
  }

  private static Supplier<List<RailSnapshot>> statusOf(Engine engine) {
    return () -> engine.rails();
  }

  private void standAside(String why) {
    if (!HadoopSettings.of(conf).get(Keys.FALLBACK)) {
      throw new SettingsException(FORBIDDEN + why);
    }
    LOG.warn("Map outputs come over HTTP: {}", why);
  }

  /** The site's settings for MapReduce hold too, and Tez's timeouts stand in for its. */
  private static Configuration inMapReducesTerms(Configuration tez) {
    Configuration conf = new Configuration(tez);
    conf.addResource("mapred-site.xml");
    for (String timeout : List.of("connect.timeout", "read.timeout")) {
      conf.set("mapreduce.reduce.shuffle." + timeout, conf.get(SHUFFLE + timeout, "180000"));
    }
    return conf;
  }
}
