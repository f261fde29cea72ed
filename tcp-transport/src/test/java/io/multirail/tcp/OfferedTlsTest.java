package io.multirail.tcp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.config.Settings;
import io.multirail.contract.Engines;
import io.multirail.contract.Results;
import io.multirail.contract.TestBlocks;
import io.multirail.engine.Engine;
import io.multirail.engine.EngineBuilder;
import io.multirail.security.Encryption;
import io.multirail.security.Security;
import io.multirail.wire.Advertisement;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

final class OfferedTlsTest {
  private static final Security PLAIN = Security.withSecret("app", "secret".getBytes(UTF_8));
  private static final Security TLS = PLAIN.encrypted(new Encryption("the test", null, null));

  @RegisterExtension final Engines engines = new Engines();
  private final TestBlocks blocks = new TestBlocks();

  @Test
  void onePortServesFetchersOfBothKinds(@TempDir Path folder) throws IOException {
    List<String> ids = List.of(blocks.inFile(folder, 0, 3 << 20), TestBlocks.inMemory(1, 100));
    Advertisement server = server(PLAIN.offeringEncryption());
    Results plain = fetch(PLAIN, server, ids);
    Results encrypted = fetch(TLS, server, ids);
    plain.expectAll(ids);
    encrypted.expectAll(ids);
  }

  @Test
  void anOfferDoesNotLoosenADemand() throws IOException {
    String id = TestBlocks.inMemory(0, 100);
    Advertisement server = server(TLS.offeringEncryption());
    assertThat(fetch(PLAIN, server, List.of(id)).expectFailure(id).isPeerUnreached()).isTrue();
  }

  private Advertisement server(Security security) throws IOException {
    return engines.start(builder(security).source(blocks)).advertisement();
  }

  private Results fetch(Security security, Advertisement server, List<String> ids)
      throws IOException {
    return Engines.fetch(engines.start(builder(security)), server, ids);
  }

  private static EngineBuilder builder(Security security) {
    return Engine.builder(Settings.of(Map.of()), security).rails(TcpContractTest.RAILS);
  }
}
