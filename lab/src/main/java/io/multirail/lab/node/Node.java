package io.multirail.lab.node;

import com.google.gson.Gson;
import io.multirail.lab.Command;
import io.multirail.lab.Project;
import io.multirail.lab.Running;
import io.multirail.lab.cluster.SparkCluster;
import io.multirail.lab.net.Host;
import io.multirail.lab.net.Lab;
import io.multirail.lab.net.Pause;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * A process that runs the engine on a host until the lab ends. It serves seeded blocks from files,
 * and checks every byte that it fetches. It does one thing at a time.
 */
public final class Node {
  /** Spark's default for {@code spark.network.timeout}. */
  private static final Duration PEER_TIMEOUT = Duration.ofMinutes(2);

  private static final Duration ANSWER_LIMIT = Duration.ofSeconds(90);
  private static final AtomicInteger NODES = new AtomicInteger();

  private final Running process;
  private @Nullable String advertisement;
  private int blocks;

  /** Each setting is {@code KEY=VALUE}, without a prefix. Does not wait for the engine's start. */
  public Node(Host host, String... settings) {
    this(host, PEER_TIMEOUT, settings);
  }

  public Node(Host host, Duration peerTimeout, String... settings) {
    this(host, peerTimeout, List.of(), settings);
  }

  /** The environment is words of the form {@code NAME=VALUE}. */
  public Node(Host host, Duration peerTimeout, List<String> environment, String... settings) {
    Lab lab = host.lab();
    String name = host.name() + "-" + NODES.incrementAndGet();
    Running started =
        host.command(
                environment,
                Project.java(),
                List.of(SparkCluster.LIGHT_JVM.split(" ", -1)),
                "-Xmx512m")
            .args("-Dorg.slf4j.simpleLogger.showDateTime=true")
            .args("-cp", System.getProperty("java.class.path"), NodeMain.class.getName())
            .args(name, lab.scratch().resolve(name), peerTimeout, List.of(settings))
            .start();
    lab.onClose(
        () -> {
          started.close();
          lab.save(name + ".log", started.output());
        });
    process = started;
  }

  /** Waits for the engine's start, and throws with its log if that failed. */
  public String advertisement() {
    if (advertisement == null) {
      advertisement = ask("advertisement", String.class);
    }
    return advertisement;
  }

  /** Peers are given its present rails from now on, as Spark's driver would tell them. */
  public Node advertisedAnew() {
    advertisement = null;
    return this;
  }

  /** Writes a block that peers can fetch, and returns its id. */
  public String store(long bytes) {
    advertisement();
    return ask("store " + new SeededBlock(++blocks, bytes).id(), String.class);
  }

  /** Throws unless the block comes. */
  public Outcome fetch(Node peer, String blockId) {
    startFetch(peer, blockId);
    return awaitFetch().orThrow();
  }

  public void startFetch(Node peer, String blockId) {
    advertisement();
    process.send("fetch " + peer.advertisement() + " " + blockId);
  }

  public Outcome awaitFetch() {
    return answer(Outcome.class);
  }

  public List<Standing> rails() {
    return List.of(ask("rails", Standing[].class));
  }

  /** Tries every path to the peer now. */
  public List<Standing> probe(Node peer) {
    return List.of(ask("probe " + peer.advertisement(), Standing[].class));
  }

  public void kill() {
    process.close();
  }

  public Pause pause() {
    return new Pause(List.of(process.handle(), process.child()));
  }

  /** Lowers or raises its soft limit. Those that are open stay open. */
  public void limitDescriptors(int count) {
    Command.of("prlimit", "--pid", process.child().pid(), "--nofile=" + count + ":")
        .output(ANSWER_LIMIT);
  }

  public String log() {
    return process.output();
  }

  private <T> T ask(String command, Class<T> type) {
    process.send(command);
    return answer(type);
  }

  private <T> T answer(Class<T> type) {
    String line = process.awaitLine(each -> each.startsWith(NodeMain.ANSWER), ANSWER_LIMIT);
    return new Gson().fromJson(line.substring(NodeMain.ANSWER.length()), type);
  }
}
