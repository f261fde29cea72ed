package io.multirail.lab.node;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toList;

import com.google.gson.Gson;
import io.multirail.block.FetchSession;
import io.multirail.config.Settings;
import io.multirail.engine.Engine;
import io.multirail.security.Security;
import io.multirail.serve.Block;
import io.multirail.wire.Advertisement;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The real engine without Spark, as {@link Node} drives it: a command per line of input, and a line
 * of JSON in answer. The arguments are a name, a folder, the peer timeout and KEY=VALUE settings.
 */
public final class NodeMain {
  static final String ANSWER = "answer ";

  private final Engine engine;
  private final Path folder;

  private NodeMain(Engine engine, Path folder) {
    this.engine = engine;
    this.folder = folder;
  }

  public static void main(String[] args) throws IOException, InterruptedException {
    Path folder = Files.createDirectories(Path.of(args[1]));
    Map<String, String> settings = new HashMap<>();
    for (String setting : List.of(args).subList(3, args.length)) {
      String[] keyAndValue = setting.split("=", 2);
      settings.put(keyAndValue[0], keyAndValue[1]);
    }
    try (Engine engine =
            Engine.builder(Settings.of(settings), Security.open("lab"))
                .name(args[0])
                .ownHost("")
                .source((app, id) -> find(folder, id))
                .peerTimeout(Duration.parse(args[2]))
                .start();
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8))) {
      NodeMain node = new NodeMain(engine, folder);
      for (String line = input.readLine(); line != null; line = input.readLine()) {
        System.out.println(ANSWER + new Gson().toJson(node.run(line.split(" ", -1))));
      }
    }
  }

  private Object run(String[] words) throws IOException, InterruptedException {
    switch (words[0]) {
      case "advertisement":
        return Base64.getEncoder().encodeToString(engine.advertisement().toBytes());
      case "store":
        SeededBlock.parse(words[1]).writeTo(folder.resolve(words[1]));
        return words[1];
      case "fetch":
        return fetch(peer(words[1]), words[2]);
      case "rails":
        return engine.rails().stream()
            .map(
                rail -> new Standing(rail.name, rail.state, rail.reason.toString(), rail.failovers))
            .collect(toList());
      case "probe":
        return engine.probe(peer(words[1])).join().stream()
            .map(path -> new Standing(path.localRail(), path.state, path.reason.toString(), 0))
            .collect(toList());
      default:
        throw new IllegalArgumentException("Unknown command: " + words[0]);
    }
  }

  private Outcome fetch(Advertisement peer, String blockId)
      throws IOException, InterruptedException {
    try (FetchSession session = engine.newSession()) {
      CheckedFetch fetch = new CheckedFetch(blockId);
      session.fetch(peer, List.of(blockId), fetch);
      return fetch.await();
    }
  }

  private static Advertisement peer(String base64) throws IOException {
    return Advertisement.fromBytes(Base64.getDecoder().decode(base64));
  }

  private static Block find(Path folder, String id) throws IOException {
    Path file = folder.resolve(SeededBlock.parse(id).id());
    return Block.ofFile(file, 0, Files.size(file));
  }
}
