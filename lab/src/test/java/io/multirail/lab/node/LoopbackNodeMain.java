package io.multirail.lab.node;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.Gson;
import io.multirail.block.BlockData;
import io.multirail.block.FetchException;
import io.multirail.block.FetchListener;
import io.multirail.block.FetchSession;
import io.multirail.config.Settings;
import io.multirail.engine.Engine;
import io.multirail.security.Encryption;
import io.multirail.security.Security;
import io.multirail.serve.Block;
import io.multirail.transport.TransportProvider;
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
import java.util.ServiceLoader;
import java.util.stream.Stream;

/**
 * The process behind a {@link LoopbackNode}. The latest release runs its own copy, so the commands
 * and answers stay as they are. The arguments are a folder, whether to use TLS, and KEY=VALUE
 * settings.
 */
public final class LoopbackNodeMain {
  /** One rail's counters. */
  public record Carried(String rail, long fetchedBytes, long servedBytes, long failovers) {}

  private final Engine engine;
  private final Path folder;

  private LoopbackNodeMain(Engine engine, Path folder) {
    this.engine = engine;
    this.folder = folder;
  }

  public static void main(String[] args) throws IOException, InterruptedException {
    Path folder = Files.createDirectories(Path.of(args[0]));
    Security security = Security.withSecret("lab", "the lab's secret".getBytes(UTF_8));
    if (Boolean.parseBoolean(args[1])) {
      security = security.encrypted(new Encryption("the test", null, null));
    }
    Map<String, String> settings = new HashMap<>();
    for (String setting : List.of(args).subList(2, args.length)) {
      String[] keyAndValue = setting.split("=", 2);
      settings.put(keyAndValue[0], keyAndValue[1]);
    }
    try (Engine engine =
            Engine.builder(Settings.of(settings), security)
                .source((app, id) -> wholeFile(folder.resolve(SeededBlock.parse(id).id())))
                .peerTimeout(Duration.ofSeconds(30))
                .start();
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8))) {
      LoopbackNodeMain node = new LoopbackNodeMain(engine, folder);
      for (String line = input.readLine(); line != null; line = input.readLine()) {
        List<String> words = List.of(line.split(" ", -1));
        Object answer = node.run(words.get(0), words.subList(1, words.size()));
        System.out.println(NodeMain.ANSWER + new Gson().toJson(answer));
      }
    }
  }

  private Object run(String command, List<String> args) throws IOException, InterruptedException {
    return switch (command) {
      case "advertisement" -> Base64.getEncoder().encodeToString(engine.advertisement().toBytes());
      case "origins" -> origins();
      case "store" -> store(args);
      case "fetch" ->
          fetch(
              Advertisement.fromBytes(Base64.getDecoder().decode(args.get(0))),
              args.subList(1, args.size()));
      case "rails" ->
          engine.status().rails.stream()
              .map(r -> new Carried(r.name, r.fetchedBytes, r.servedBytes, r.failovers))
              .toList();
      default -> throw new IllegalArgumentException("Unknown command: " + command);
    };
  }

  private static List<String> origins() {
    Stream<Class<?>> transports =
        ServiceLoader.load(TransportProvider.class).stream().map(ServiceLoader.Provider::type);
    return Stream.concat(Stream.of(Engine.class), transports)
        .map(type -> type.getProtectionDomain().getCodeSource().getLocation().toString())
        .toList();
  }

  private List<String> store(List<String> ids) throws IOException {
    for (String id : ids) {
      SeededBlock.parse(id).writeTo(folder.resolve(id));
    }
    return ids;
  }

  private Outcome[] fetch(Advertisement peer, List<String> ids)
      throws IOException, InterruptedException {
    Map<String, CheckedFetch> checks = new HashMap<>();
    ids.forEach(id -> checks.put(id, new CheckedFetch(id)));
    try (FetchSession session = engine.newSession()) {
      session.fetch(
          peer,
          ids,
          new FetchListener() {
            @Override
            public void onBlock(String id, BlockData data) {
              checks.get(id).onBlock(id, data);
            }

            @Override
            public void onFailure(List<String> failed, FetchException cause) {
              failed.forEach(id -> checks.get(id).onFailure(List.of(id), cause));
            }
          });
      Outcome[] outcomes = new Outcome[ids.size()];
      for (int i = 0; i < outcomes.length; i++) {
        outcomes[i] = checks.get(ids.get(i)).await();
      }
      return outcomes;
    }
  }

  private static Block wholeFile(Path file) throws IOException {
    return Block.ofFile(file, 0, Files.size(file));
  }
}
