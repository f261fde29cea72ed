package io.multirail.tcp;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.multirail.config.Settings;
import io.multirail.contract.Engines;
import io.multirail.contract.TestBlocks;
import io.multirail.engine.Engine;
import io.multirail.engine.EngineBuilder;
import io.multirail.rail.Rail;
import io.multirail.security.Security;
import io.multirail.status.Usage;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Real engines on two loopback rails, with a relay to put between them. */
@Timeout(300)
abstract class LoopbackBed {
  static final int MIB = 1 << 20;
  static final List<Rail> RAILS = TcpContractTest.RAILS;
  static final byte[] SECRET = "secret".getBytes(UTF_8);
  static final Security SECURITY = Security.withSecret("app", SECRET);

  @RegisterExtension final Engines engines = new Engines();
  @RegisterExtension final Relay relay = new Relay();
  final TestBlocks blocks = new TestBlocks();
  @TempDir Path folder;

  static long usage(Engine engine, Usage.Of quantity) {
    return engine.status().usage.get(quantity);
  }

  EngineBuilder engine(Map<String, String> settings) {
    return engine(settings, SECURITY);
  }

  EngineBuilder engine(Map<String, String> settings, Security security) {
    return Engine.builder(Settings.of(settings), security)
        .rails(RAILS)
        .spillFiles(() -> Files.createTempFile(folder, "batch", ".spill"));
  }
}
