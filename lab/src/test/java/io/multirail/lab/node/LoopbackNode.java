package io.multirail.lab.node;

import static java.util.stream.Collectors.joining;

import com.google.gson.Gson;
import io.multirail.lab.Command;
import io.multirail.lab.Project;
import io.multirail.lab.Running;
import io.multirail.lab.cluster.SparkCluster;
import io.multirail.lab.node.LoopbackNodeMain.Carried;
import java.io.File;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Like a {@link Node}, but on two loopback rails of this machine, with authentication, and on
 * whichever build of the engine it is given.
 */
public final class LoopbackNode implements AutoCloseable {
  public static final List<String> RAILS = List.of("127.0.0.2", "127.0.0.3");

  private static final Duration ANSWER_LIMIT = Duration.ofSeconds(60);

  private final Running process;
  private int blocks;

  /** Each setting is {@code KEY=VALUE}, without a prefix. Does not wait for the engine's start. */
  public LoopbackNode(List<Path> engine, Path folder, boolean tls, List<String> settings) {
    this(engine, folder, tls, settings, List.of());
  }

  public LoopbackNode(
      List<Path> engine, Path folder, boolean tls, List<String> settings, List<String> jvmOptions) {
    String classPath =
        Stream.concat(
                engine.stream(),
                Stream.of("lab/target/classes", "lab/target/test-classes")
                    .map(Project.root()::resolve))
            .map(Path::toString)
            .collect(joining(File.pathSeparator));
    process =
        Command.of(Project.java(), List.of(SparkCluster.LIGHT_JVM.split(" ", -1)), "-Xmx256m")
            .args(jvmOptions, "-cp", classPath, LoopbackNodeMain.class.getName(), folder, tls)
            .args("include=" + String.join(",", RAILS), settings)
            .start();
  }

  /** The folders or jars that its engine and its transports were loaded from. */
  public List<Path> origins() {
    return Arrays.stream(ask("origins", String[].class))
        .map(url -> Path.of(URI.create(url)))
        .toList();
  }

  /** Writes a file for each length, and returns the blocks' ids. */
  public List<String> store(LongStream lengths) {
    String ids =
        lengths.mapToObj(length -> new SeededBlock(++blocks, length).id()).collect(joining(" "));
    return List.of(ask("store " + ids, String[].class));
  }

  /** Fetches them in one call, and throws unless each comes with the right bytes. */
  public void fetch(LoopbackNode peer, List<String> ids) {
    String advertisement = peer.ask("advertisement", String.class);
    for (Outcome outcome :
        ask("fetch " + advertisement + " " + String.join(" ", ids), Outcome[].class)) {
      outcome.orThrow();
    }
  }

  /** Every port of the host. */
  public List<Carried> ports() {
    return List.of(ask("rails", Carried[].class));
  }

  /** In the order of {@link #RAILS}. */
  public List<Carried> rails() {
    List<Carried> ports = ports();
    return RAILS.stream()
        .map(name -> ports.stream().filter(port -> port.rail().equals(name)).findAny())
        .map(rail -> rail.orElseThrow(() -> new AssertionError("A rail is missing: " + ports)))
        .toList();
  }

  public String log() {
    return process.output().lines().filter(line -> !isAnswer(line)).collect(joining("\n"));
  }

  @Override
  public void close() {
    process.close();
  }

  private <T> T ask(String command, Class<T> type) {
    process.send(command);
    String line = process.awaitLine(LoopbackNode::isAnswer, ANSWER_LIMIT);
    return new Gson().fromJson(line.substring(NodeMain.ANSWER.length()), type);
  }

  private static boolean isAnswer(String line) {
    return line.startsWith(NodeMain.ANSWER);
  }
}
