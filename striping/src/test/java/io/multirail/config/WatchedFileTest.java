package io.multirail.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WatchedFileTest {
  private Settings settings = Settings.of(Map.of("exclude", "eth0"));
  private int offers;
  private Path file;
  private WatchedFile watched;

  @BeforeEach
  void watch(@TempDir Path folder) {
    file = folder.resolve("host.conf");
    watched =
        new WatchedFile(
            file,
            lines -> {
              offers++;
              settings = settings.withHostFile(lines);
            });
  }

  @Test
  void aFileThatIsStillGrowingIsNotTaken() throws IOException {
    Files.writeString(file, "tcp.maxRate = 2");
    watched.look();
    Files.writeString(file, "tcp.maxRate = 20");
    watched.look();
    assertThat(offers).isZero();

    watched.look();

    assertThat(settings.stated()).containsEntry("tcp.maxRate", "20");
  }

  @Test
  void aBadFileIsRefusedOnceAndADeletedOneRestoresTheJobsSettings() throws IOException {
    Files.writeString(file, "exclude = eth1");
    lookOften();
    Files.writeString(file, "exclude = eth2\ntcp.tos = 256");
    lookOften();
    assertThat(offers).isEqualTo(2);
    assertThat(settings.stated()).containsExactly(Map.entry("exclude", "eth1"));
    Settings before = settings;

    Files.delete(file);
    lookOften();

    assertThat(settings.changesSince(before).values())
        .containsExactly("exclude was \"eth1\", and is now \"eth0\", from the job's settings");
  }

  @Test
  void anApplicationFileYieldsToTheHostsAndHoldsOnlyLiveSettings() {
    Settings both =
        settings
            .withHostFile(List.of(new Assignment("tcp.maxRate", "1g", "host")))
            .withApplicationFile(
                List.of(
                    new Assignment("tcp.maxRate", "2g", "app"),
                    new Assignment("exclude", "ib0", "app")));

    assertThat(both.stated()).isEqualTo(Map.of("tcp.maxRate", "1g", "exclude", "ib0"));
    assertThatThrownBy(
            () -> both.withApplicationFile(List.of(new Assignment("fallback", "no", "app"))))
        .hasMessageContaining("app: fallback cannot change while an application runs");
  }

  @Test
  void aFileThatIsRewrittenBetweenAllLooksIsTakenWithinFiveAndNeverAsEmpty() throws IOException {
    for (int look = 0; look < 12; look++) {
      // Some looks fall between a rewrite's two steps.
      Files.writeString(file, look % 3 == 1 || look > 8 ? "" : "exclude = eth1");
      Files.setLastModifiedTime(file, FileTime.fromMillis(1000L * look));
      watched.look();
      assertThat(offers).isEqualTo(look < 3 ? 0 : 1);
    }
    assertThat(settings.stated()).containsEntry("exclude", "eth1");
  }

  private void lookOften() {
    for (int i = 0; i < 5; i++) {
      watched.look();
    }
  }
}
