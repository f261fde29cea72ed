package io.multirail.hadoop;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.multirail.config.Settings;
import io.multirail.engine.Engine;
import io.multirail.locate.ServiceDirectory;
import io.multirail.locate.ServicePorts;
import io.multirail.security.Security;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.ShuffleHandler;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.security.token.JobTokenSecretManager;
import org.apache.hadoop.net.NetUtils;
import org.apache.hadoop.security.ssl.SSLFactory;
import org.apache.hadoop.security.token.SecretManager;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.api.ApplicationInitializationContext;
import org.apache.hadoop.yarn.server.api.ApplicationTerminationContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The NodeManager's {@code mapreduce_shuffle} service: Hadoop's own handler, which keeps serving
 * HTTP and keeps the jobs' secrets across restarts, and the same map outputs over rails.
 */
public final class MultirailShuffleHandler extends ShuffleHandler {
  private static final Logger LOG = LoggerFactory.getLogger(MultirailShuffleHandler.class);

  /** Ample for the NodeManager's other services to start, and well within a reducer's retries. */
  private static final long RECOVERY_DELAY_SECONDS = 10;

  private volatile @Nullable ShuffleTls tls;
  private volatile @Nullable MapOutputs outputs;
  private volatile @Nullable Engine engine;
  private volatile @Nullable ServicePorts ports;
  private volatile Runnable takeUsualPort = () -> {};

  /** Only a bad setting, or a failure of Hadoop's own handler, stops the NodeManager. */
  @Override
  protected void serviceStart() throws Exception {
    JobConf conf = new JobConf(getConfig());
    Settings settings = HadoopSettings.of(conf);
    super.serviceStart();
    if (ShuffleTls.demandsClientCertificates(conf)) {
      LOG.warn(
          "No rail is opened, and map outputs go over HTTPS alone: {} demands client"
              + " certificates, which rails cannot ask for",
          SSLFactory.SSL_REQUIRE_CLIENT_CERT_KEY);
      return;
    }
    try {
      openRails(conf, settings);
    } catch (Exception | LinkageError e) {
      closeRails();
      LOG.error("The rails did not open, so map outputs go over HTTP alone", e);
    }
  }

  @Override
  public void initializeApplication(ApplicationInitializationContext context) {
    super.initializeApplication(context);
    takeUsualPort.run();
  }

  private void openRails(JobConf conf, Settings settings)
      throws IOException, ReflectiveOperationException {
    JobTokenSecretManager secrets = inherited("secretManager");
    Map<String, String> userOfJob = inherited("userRsrc");
    tls = new ShuffleTls(SSLFactory.Mode.SERVER, conf);
    Security security = tls.protect(Security.withSecrets(job -> secretOf(job, secrets)));
    outputs =
        new MapOutputs(
            conf, getAuxiliaryLocalPathHandler(), userOfJob, MapOutputs.OwnerCheck.HADOOPS);
    String host =
        conf.getSocketAddr(YarnConfiguration.NM_ADDRESS, YarnConfiguration.DEFAULT_NM_ADDRESS, 0)
            .getHostString();
    engine =
        Engine.builder(settings, security)
            .name("NodeManager " + NetUtils.getLocalHostname())
            .ownHost(host)
            .source(outputs)
            .peerTimeout(HadoopSettings.readTimeout(conf))
            .start();
    List<Integer> numbers =
        ServiceDirectory.advertisementPorts(settings, deserializeMetaData(getMetaData()));
    // On every address, like the stock port.
    ServicePorts advertised =
        new ServicePorts(
            new InetSocketAddress(0).getAddress(), engine, NodeManagerPorts.configuredIn(conf));
    ports = advertised;
    advertised.openMetrics(settings, host);
    // The usual port is Tez's too, whose handler may start after this one. So it is left free until
    // a job comes, before which nobody asks. A recovered job may never be announced again.
    takeUsualPort = () -> advertise(advertised, numbers.get(0));
    advertise(advertised, numbers.get(numbers.size() - 1));
    if (!userOfJob.isEmpty()) {
      CompletableFuture.delayedExecutor(RECOVERY_DELAY_SECONDS, SECONDS, Runnable::run)
          .execute(takeUsualPort);
    }
  }

  private static void advertise(ServicePorts ports, int port) {
    if (ports.tryOpen(port)) {
      LOG.info("Map outputs are served over rails, which port {} advertises", port);
    }
  }

  @Override
  public void stopApplication(ApplicationTerminationContext context) {
    // First the secret, so that the job cannot connect again.
    super.stopApplication(context);
    ApplicationId application = context.getApplicationId();
    JobID job = new JobID(Long.toString(application.getClusterTimestamp()), application.getId());
    if (engine != null && outputs != null) {
      engine.forget(job.toString());
      outputs.forget(job);
    }
  }

  @Override
  protected void serviceStop() throws Exception {
    closeRails();
    super.serviceStop();
  }

  private void closeRails() {
    // First the advertisement: reducers take dead rails that are still advertised for a fault.
    if (ports != null) {
      ports.close();
    }
    if (engine != null) {
      engine.close();
    }
    if (tls != null) {
      tls.close();
      tls = null;
    }
  }

  private static Optional<byte[]> secretOf(String job, JobTokenSecretManager secrets) {
    try {
      return Optional.of(secrets.retrieveTokenSecret(job).getEncoded());
    } catch (SecretManager.InvalidToken unknownJob) {
      return Optional.empty();
    }
  }

  /** Hadoop 3.3 keeps these private, and nothing else knows the jobs that it has recovered. */
  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
  private <T> T inherited(String name) throws ReflectiveOperationException {
    return (T) FieldUtils.readField(this, name, true);
  }
}
