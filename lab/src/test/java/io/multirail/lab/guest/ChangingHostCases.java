package io.multirail.lab.guest;

import static io.multirail.contract.Engines.await;
import static io.multirail.contract.Engines.fetch;
import static io.multirail.contract.Engines.statusOf;
import static io.multirail.contract.TestBlocks.inMemory;
import static io.multirail.lab.guest.End.ROCE_2A;
import static io.multirail.lab.guest.End.ROCE_2B;
import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.contract.Engines;
import io.multirail.contract.Results;
import io.multirail.contract.TestBlocks;
import io.multirail.engine.Engine;
import io.multirail.rdma.builtin.BuiltinBinding;
import io.multirail.wire.Advertisement;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** RoCE rails that go and come under running engines. */
@Timeout(300)
class ChangingHostCases {
  private static final List<String> BLOCK = List.of(inMemory(0, 2 << 20));

  @RegisterExtension final Engines engines = new Engines();
  private Path hostFile;
  private Engine server;
  private Engine fetcher;
  private Advertisement atStart;

  @BeforeEach
  void start(@TempDir Path folder) throws IOException {
    hostFile = folder.resolve("host.conf");
    Map<String, String> settings = Map.of("kinds", "roce", "stallTimeout", "5s");
    server =
        engines.start(
            WiringCases.engine(
                    "rxe1b,rxe2b", Map.of("kinds", "roce", "hostFile", hostFile.toString()))
                .source(new TestBlocks()));
    fetcher = engines.start(WiringCases.engine("rxe1a,rxe2a", settings));
    atStart = server.advertisement();
    awaitSecondRail(true);
  }

  @Test
  void aRailIsDrainedAndBroughtBack() throws IOException {
    Files.writeString(hostFile, "exclude=rxe2b");
    awaitSecondRail(false);
    await().until(() -> !End.run("rdma resource show cm_id link rxe2b").contains("LISTEN"));

    Files.delete(hostFile);
    awaitSecondRail(true);

    assertThat(statusOf(fetcher, ROCE_2A.rail()).failovers).isZero();
  }

  @Test
  void aDeviceThatIsDeletedAndAddedCarriesDataAgain() {
    End.run("rdma link delete rxe2b");
    await().until(() -> server.advertisement().rails().size() == 1);
    awaitSecondRail(false);

    End.run("rdma link add rxe2b type rxe netdev " + ROCE_2B.interfaceName());

    awaitSecondRail(true);
  }

  @Test
  void twoDevicesAreDeletedUnderLoadAndAdded() {
    for (int round = 0; round < 2; round++) {
      List<String> ids = List.of(inMemory(1, 4 << 20));
      Results results = fetch(fetcher, atStart, ids);
      End.run("rdma link delete rxe2a");
      End.run("rdma link delete rxe2b");
      results.expectAll(ids);
      await().until(() -> server.advertisement().rails().size() == 1);

      End.run("rdma link add rxe2a type rxe netdev " + ROCE_2A.interfaceName());
      End.run("rdma link add rxe2b type rxe netdev " + ROCE_2B.interfaceName());
      awaitSecondRail(true);
    }
  }

  @Test
  void theSanitizerWatchesTheBinding() throws IOException {
    assertThat(Files.readString(Path.of("/proc/self/maps"))).contains("libasan");
    assertThat(BuiltinBinding.class.getResource("linux-amd64/libmultirail-verbs.so"))
        .asString()
        .contains("sanitized");
  }

  private void awaitSecondRail(boolean carrying) {
    await()
        .until(
            () -> {
              long before = statusOf(fetcher, ROCE_2A.rail()).fetchedBytes;
              fetch(fetcher, atStart, BLOCK).expectAll(BLOCK);
              return (statusOf(fetcher, ROCE_2A.rail()).fetchedBytes > before) == carrying;
            });
  }
}
