package io.multirail.cli.peers;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.multirail.cli.host.HostRails;
import io.multirail.config.Assignment;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The peers of {@code doctor} and {@code bench}, and what is demanded of them. */
public final class PeerOptions {

  @Parameters(
      arity = "0..*",
      paramLabel = "PEER",
      description = PeerAddress.SYNTAX + " Or a node's shuffle service, by its port.")
  private List<String> named = new ArrayList<>();

  @Option(
      names = "--hosts",
      paramLabel = "FILE",
      description = "More peers, as in Spark's conf/workers.")
  private @Nullable Path hostsFile;

  @Option(
      names = "--port",
      paramLabel = "PORT",
      description =
          "For peers that name none; 7338 for Spark's service. Default: ${DEFAULT-VALUE}.")
  int port = PeerAddress.DEFAULT_PORT;

  @Option(
      names = "--secret-file",
      paramLabel = "FILE",
      description = "Holds the spark.authenticate.secret of a standalone cluster's services.")
  private @Nullable Path secretFile;

  @Option(
      names = "--min-rails",
      paramLabel = "N",
      description = "Fail unless that many rails carry data to each peer.")
  int minRails;

  @Option(
      names = "--min-mbps",
      paramLabel = "N",
      description = "Fail unless the rails to each peer carry that many Mbit/s.")
  long minMbps;

  /** Each once, in the order given. */
  public List<String> peers() throws IOException {
    Set<String> all = new LinkedHashSet<>(HostList.parse(String.join(" ", named)));
    if (hostsFile != null) {
      all.addAll(HostList.parse(Assignment.textOf(hostsFile)));
      if (all.isEmpty()) {
        throw new IllegalArgumentException(hostsFile + " names no host");
      }
    }
    if (all.isEmpty() && (minRails > 0 || minMbps > 0)) {
      throw new IllegalArgumentException("--min-rails and --min-mbps need a peer");
    }
    return List.copyOf(all);
  }

  public HostRails withSecret(HostRails host) throws IOException {
    return secretFile == null
        ? host
        : host.withSecret(Assignment.textOf(secretFile).strip().getBytes(UTF_8));
  }
}
