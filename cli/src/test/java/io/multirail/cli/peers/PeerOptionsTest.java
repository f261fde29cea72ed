package io.multirail.cli.peers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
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

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "user@h1 | h1",
        "h1 slots = 4 | h1",
        "h1 slots= 4 max-slots =8 | h1",
        "h[1-2] | h1 h2",
        "first.last@n[08-10,12]-ib:7338 | n08-ib:7338 n09-ib:7338 n10-ib:7338 n12-ib:7338",
        "r[1-2]n[1-2] | r1n1 r1n2 r2n1 r2n2"
      })
  void hostsAreReadAsTheirUsersMeanThem(String line, String hosts) {
    assertThat(HostList.parse(line)).containsExactly(hosts.split(" ", -1));
  }

  @ParameterizedTest
  @ValueSource(strings = {"h[2-1]", "h[1-]", "h[1-999999999]"})
  void aRangeThatMakesNoSenseIsRefused(String line) {
    assertThatIllegalArgumentException().isThrownBy(() -> HostList.parse(line));
  }
}
