package io.multirail.lab.kubernetes;

import io.multirail.lab.Await;
import io.multirail.lab.Command;
import io.multirail.lab.Project;
import io.multirail.lab.Running;
import io.multirail.lab.net.Host;
import io.multirail.lab.net.Lab;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPairGenerator;
import java.time.Duration;
import java.util.Base64;

/**
 * A real Kubernetes API server on a lab host's loopback. No controller and no kubelet follow it.
 */
final class ApiServer {
  static final String URL = "https://127.0.0.1:6443";
  static final String TOKEN = "the-lab-administrator";
  static final Duration LIMIT = Duration.ofMinutes(2);

  /** What {@code lab/fetch/kubernetes-home} has fetched. */
  final Path home;

  private final Host host;

  ApiServer(Host host) throws GeneralSecurityException {
    this.host = host;
    String fetched =
        Command.of(Project.root().resolve("lab/fetch/kubernetes-home"))
            .output(Duration.ofMinutes(15));
    home = Path.of(fetched.substring(fetched.lastIndexOf('\n') + 1));
    Lab lab = host.lab();
    byte[] key = KeyPairGenerator.getInstance("RSA").generateKeyPair().getPrivate().getEncoded();
    Path keyFile =
        lab.save(
            "accounts.key",
            "-----BEGIN PRIVATE KEY-----\n"
                + Base64.getMimeEncoder().encodeToString(key)
                + "\n-----END PRIVATE KEY-----\n");
    start(
        "etcd",
        "--data-dir",
        lab.scratch().resolve("etcd"),
        "--listen-client-urls=http://127.0.0.1:2379",
        "--advertise-client-urls=http://127.0.0.1:2379",
        "--listen-peer-urls=http://127.0.0.1:2380");
    start(
        "kube-apiserver",
        "--etcd-servers=http://127.0.0.1:2379",
        "--bind-address=127.0.0.1",
        "--advertise-address=127.0.0.1",
        "--endpoint-reconciler-type=none",
        "--cert-dir=" + host.directory(),
        "--token-auth-file=" + lab.save("tokens.csv", TOKEN + ",admin,1,system:masters\n"),
        "--service-account-key-file=" + keyFile,
        "--service-account-signing-key-file=" + keyFile,
        "--service-account-issuer=lab",
        "--service-cluster-ip-range=10.96.0.0/24",
        "--disable-admission-plugins=ServiceAccount");
    Await.until(
        "it is ready",
        LIMIT,
        () -> kubectl("get", "namespace", "default").run(LIMIT).exitCode() == 0);
  }

  Command kubectl(Object... words) {
    return program(
            "kubectl",
            "--server",
            URL,
            "--token",
            TOKEN,
            "--insecure-skip-tls-verify",
            "--cache-dir",
            host.directory())
        .args(words);
  }

  /**
   * Stands in for the definition that Multus or the Prometheus operator brings, and takes any
   * content.
   */
  void define(String group, String kind, String plural) {
    Path definition =
        host.lab()
            .save(
                plural + ".yaml",
"""
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %3$s.%1$s}
spec:
  group: %1$s
  scope: Namespaced
  names: {kind: %2$s, plural: %3$s}
  versions:
    - name: v1
      served: true
      storage: true
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
"""
                    .formatted(group, kind, plural));
    kubectl("apply", "-f", definition).output(LIMIT);
    Await.until(
        kind + " is served", LIMIT, () -> kubectl("get", plural).run(LIMIT).exitCode() == 0);
  }

  private Command program(String name, Object... words) {
    return host.command(home.resolve("programs/bin/" + name)).args(words).env("NO_PROXY", "*");
  }

  private void start(String name, Object... words) {
    Running running = program(name, words).start();
    host.lab()
        .onClose(
            () -> {
              host.lab().save(name + ".log", running.output());
              running.close();
            });
  }
}
