package io.multirail.cli.peers;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;

final class PeerOptionsTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "\ufeffa\r\n\r\nb:7338 # rack 2\r\n[::1]:7\r\na",
        "# c\na b:7338\t[::1]:7\n",
        "a,\u00a0b:7338, [::1]:7,",
        "a slots=4\nb:7338 slots=4 max_slots=8\n[::1]:7\n"
      })
  void noHostOfAFileIsLeftOut(String text, @TempDir Path folder) throws IOException {
    Path hosts = Files.writeString(folder.resolve("workers"), text);

    PeerOptions options =
        CommandLine.populateCommand(new PeerOptions(), "--hosts", hosts.toString());

    assertThat(options.peers()).containsExactly("a", "b:7338", "[::1]:7");
  }
}
