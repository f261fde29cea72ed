package io.multirail.spark.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.multirail.block.BlockData;
import io.multirail.block.FetchException;
import io.multirail.block.FetchListener;
import io.multirail.block.FetchSession;
import io.multirail.config.Settings;
import io.multirail.engine.Engine;
import io.multirail.security.Encryption;
import io.multirail.security.Security;
import io.multirail.spark.registry.DriverLink;
import io.multirail.wire.Advertisement;
import java.io.IOException;
import java.lang.ref.Reference;
import java.net.InetSocketAddress;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509TrustManager;
import org.apache.spark.HashPartitioner;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaSparkContext;

/** Calls at the rails of this application's own executors, from its driver. */
final class Visitor {
  private Visitor() {}

  /** What each of several requests gets. It must be the application's first check. */
  static Object askForWhatIsNotGiven(JavaSparkContext spark) throws IOException {
    JavaPairRDD<Integer, String> cached =
        Workloads.randomRecords(spark, 1, 10, 1)
            .mapValues(any -> SparkEnv.get().executorId() + " " + TaskContext.get().taskAttemptId())
            .cache();
    JavaPairRDD<Integer, String> shuffled = cached.partitionBy(new HashPartitioner(1));
    String[] mapper = shuffled.first()._2().split(" ", -1);
    Advertisement peer = advertisement(mapper[0]);
    String output = "shuffle_0_" + mapper[1];
    String app = spark.sc().applicationId();
    Security plain = Security.withSecret(app, secret());
    boolean encrypts = SparkEnv.get().securityManager().isEncryptionEnabled();
    Encryption tls = new Encryption("the test", null, null);
    Security member = encrypts ? plain.encrypted(tls) : plain;
    Security otherPlain = Security.withSecret("another-application", secret());
    Security other = encrypts ? otherPlain.encrypted(tls) : otherPlain;
    Security wrong = Security.withSecret(app, "wrong".getBytes(UTF_8));

    Map<String, String> got = new LinkedHashMap<>();
    try {
      got.put("member", fetch(member, peer, output + "_0"));
      got.put("cachedBlock", fetch(member, peer, "rdd_" + cached.id() + "_0"));
      got.put("othersShuffle", fetch(other, peer, output + "_0"));
      got.put("othersCache", fetch(other, peer, "rdd_" + cached.id() + "_0"));
      got.put("tempFile", fetch(member, peer, "temp_local_" + new UUID(0, 0)));
      got.put("wholeFile", fetch(member, peer, output + "_0.data"));
      got.put("pastTheEnd", fetch(member, peer, output + "_0_2"));
      got.put("wrongSecret", fetch(encrypts ? wrong.encrypted(tls) : wrong, peer, output + "_0"));
      got.put("noSecret", fetch(Security.open(app), peer, output + "_0"));
      got.put("plaintext", fetch(plain, peer, output + "_0"));
    } finally {
      // Spark deletes the shuffle of an RDD that has been collected.
      Reference.reachabilityFence(shuffled);
    }
    return got;
  }

  /** Whose certificate an executor's rail shows. */
  static Object certificateSubject(JavaSparkContext spark)
      throws IOException, GeneralSecurityException {
    Advertisement peer =
        advertisement(
            spark.parallelize(List.of(0), 1).map(any -> SparkEnv.get().executorId()).first());
    InetSocketAddress rail = peer.addressOf(peer.rails().get(0));
    List<String> subjects = new ArrayList<>();
    SSLContext tls = SSLContext.getInstance("TLSv1.3");
    tls.init(null, new TrustManager[] {new SubjectRecorder(subjects)}, null);
    try (SSLSocket socket =
        (SSLSocket) tls.getSocketFactory().createSocket(rail.getAddress(), rail.getPort())) {
      socket.startHandshake();
    } catch (IOException e) {
      // A rail may want a certificate in return, but only after showing its own.
      if (subjects.isEmpty()) {
        throw e;
      }
    }
    return subjects.get(0);
  }

  private static byte[] secret() {
    return SparkEnv.get().securityManager().getSecretKey().getBytes(UTF_8);
  }

  private static Advertisement advertisement(String executorId) {
    return DriverLink.connect(SparkEnv.get())
        .orElseThrow()
        .await(executorId)
        .join()
        .advertisement()
        .join();
  }

  private static String fetch(Security as, Advertisement peer, String blockId) throws IOException {
    CompletableFuture<String> outcome = new CompletableFuture<>();
    try (Engine engine =
            Engine.builder(Settings.of(Map.of("include", "127.0.0.2")), as)
                .peerTimeout(Duration.ofSeconds(10))
                .start();
        FetchSession session = engine.newSession()) {
      session.fetch(
          peer,
          List.of(blockId),
          new FetchListener() {
            @Override
            public void onBlock(String id, BlockData data) {
              data.close();
              outcome.complete("bytes");
            }

            @Override
            public void onFailure(List<String> ids, FetchException cause) {
              String kind =
                  (cause.isPeerUnreached() ? "UNREACHED " : "") + cause.reason.code.name();
              outcome.complete(kind + " (" + cause.getMessage() + ")");
            }
          });
      return outcome.join();
    }
  }

  private record SubjectRecorder(List<String> subjects) implements X509TrustManager {
    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType) {
      subjects.add(chain[0].getSubjectX500Principal().getName());
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType) {
      throw new UnsupportedOperationException();
    }

    @Override
    public X509Certificate[] getAcceptedIssuers() {
      return new X509Certificate[0];
    }
  }
}
