package io.multirail.lab.node;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import com.google.gson.stream.JsonReader;
import io.multirail.lab.Command;
import io.multirail.lab.LabException;
import io.multirail.lab.Project;
import io.multirail.lab.Result;
import io.multirail.lab.Running;
import io.multirail.lab.cluster.SparkCluster;
import io.multirail.lab.net.Host;
import java.io.StringReader;
import java.time.Duration;
import java.util.List;

/** The {@code multirail} command on a host of the lab. */
public final class Cli {
  private static final Duration LIMIT = Duration.ofMinutes(3);

  private Cli() {}

  /** Returns once it serves. The caller closes it. */
  public static Running serve(Host host) {
    Running server = start(host, "serve");
    server.awaitLine(line -> line.startsWith("Serving test data"), LIMIT);
    return server;
  }

  /** The caller closes it. */
  public static Running start(Host host, Object... words) {
    return command(host, words).start();
  }

  /** As {@link #start}, in a JVM that starts quickly, for work that is not measured. */
  public static Running startLight(Host host, Object... words) {
    return command(host, words).env("JDK_JAVA_OPTIONS", SparkCluster.LIGHT_JVM).start();
  }

  private static Command command(Host host, Object... words) {
    // The lab kills what it started, so the server cannot delete its test data.
    String temporary = "-Djava.io.tmpdir=" + host.lab().scratch();
    return host.command(Project.java(), temporary, "-jar", Project.cliJar()).args(words);
  }

  /** Runs a command with {@code --json}, whatever its exit code. */
  public static JsonObject run(Host host, Object... words) {
    try (Running running = start(host, List.of(words), "--json")) {
      return awaitJson(running);
    }
  }

  /** The JSON among the lines of progress. */
  public static JsonObject awaitJson(Running running) {
    Result result = running.await(LIMIT);
    int start = ("\n" + result.output()).indexOf("\n{");
    if (start < 0) {
      throw new LabException(result.toString());
    }
    return JsonParser.parseReader(
            new JsonReader(new StringReader(result.output().substring(start))))
        .getAsJsonObject();
  }
}
