package io.multirail.hadoop;

import static io.multirail.hadoop.LocalDirectory.REDUCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.multirail.config.Settings;
import io.multirail.engine.Engine;
import io.multirail.security.Security;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MapOutputsTest {
  private static final String JOB = "job_7_0001";
  private static final String OTHER_JOB = "job_7_0002";
  private static final TaskAttemptID MAP = TaskAttemptID.forName("attempt_7_0001_m_000000_0");

  private final AtomicReference<String> owner = new AtomicReference<>(LocalDirectory.USER);
  private LocalDirectory directory;
  private MapOutputs outputs;

  @BeforeEach
  void writeAnOutput(@TempDir Path root) throws IOException {
    JobConf conf = new JobConf();
    directory = new LocalDirectory(root);
    directory.write(conf, MAP, new int[] {1, 2, 3});
    Map<String, String> users = Map.of(JOB, LocalDirectory.USER, OTHER_JOB, LocalDirectory.USER);
    outputs = new MapOutputs(conf, directory, users, this::openIfOwned);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "file.out/1",
        "../../../../outside/1",
        "/outside/1",
        "attempt_7_0001_m_000000_0",
        "attempt_7_0001_m_000000_0/../../../application_7_0002/output/attempt_7_0002_m_000000_0/1",
        "attempt_../../7_0001_m_000000_0/1",
        "attempt_7_0001_m_000000_0\0/1",
        "attempt_7_0001_m_000000_0/1\n",
        "attempt_7_0001_r_000000_0/1",
        "attempt_7_0001_m_000000_0/-1",
        "attempt_7_0001_m_000000_0/1/-8+8",
        "attempt_7_0001_m_000000_0/1/9223372036854775807+1",
        "attempt_07_0001_m_000000_0/1",
        "attempt_7_0002_1_00_000000_0_10002/1",
        "attempt_7_0001_1_00_000000_0_10002_0_0/1",
        "attempt_7_0001_1_00_000000_0_../1"
      })
  void anIdThatIsNoMapOutputOfTheJobNamesNoPath(String id) {
    assertThatIOException().isThrownBy(() -> outputs.find(JOB, id));
    assertThat(directory.pathsAskedFor).isEmpty();
  }

  @Test
  void anotherJobOfTheSameUserGetsNothingEvenFromTheCache() throws IOException {
    String id = BlockName.ofPiece(MAP.toString(), REDUCE, 0, 10);
    assertThat(outputs.find(JOB, id).length()).isEqualTo(10);

    assertThatIOException()
        .isThrownBy(() -> outputs.find(OTHER_JOB, id))
        .withMessageContaining("only its own");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"attempt_7_0001_1_00_000000_0_10002", "attempt_7_0001_1_00_000000_0_10002_3"})
  void anOutputOrASpillOfTezIsForItsOwnJobAlone(String name) throws IOException {
    Path folder = directory.fileOf(MAP).getParent();
    Files.move(folder, folder.resolveSibling(name));
    String id = BlockName.ofPiece(name, REDUCE, 0, 10);

    assertThat(outputs.find(JOB, id).length()).isEqualTo(10);
    assertThatIOException()
        .isThrownBy(() -> outputs.find(OTHER_JOB, id))
        .withMessageContaining("only its own");
  }

  @Test
  void aPieceStaysInsideItsPartition() {
    assertThatIOException()
        .isThrownBy(() -> outputs.find(JOB, BlockName.ofPiece(MAP.toString(), 0, 1000, 100)))
        .withMessageContaining("the partition has");
    assertThatIOException()
        .isThrownBy(() -> outputs.find(JOB, BlockName.ofLengths(MAP.toString(), 3)))
        .withMessageContaining("3 partitions");
  }

  @Test
  void anEndedJobsIndexesAreDropped() throws IOException {
    String id = BlockName.ofPiece(MAP.toString(), REDUCE, 0, 10);
    outputs.find(JOB, id);
    Files.delete(directory.fileOf(MAP).resolveSibling("file.out.index"));
    assertThat(outputs.find(JOB, id).length()).isEqualTo(10);

    outputs.forget(MAP.getJobID());

    assertThatIOException().isThrownBy(() -> outputs.find(JOB, id));
  }

  @Test
  void theOwnerIsCheckedWheneverTheFileIsRead() throws IOException {
    Settings loopback = Settings.of(Map.of("include", "127.0.0.2", "kinds", "tcp"));
    String first = BlockName.ofPiece(MAP.toString(), REDUCE, 0, 10);
    String second = BlockName.ofPiece(MAP.toString(), REDUCE, 10, 10);
    try (Engine engine = Engine.builder(loopback, Security.open(JOB)).source(outputs).start();
        Arrivals arrivals =
            new Arrivals(engine.newSession(), engine.advertisement(), found -> {})) {
      arrivals.request(List.of(first));
      arrivals.take(first).close();

      owner.set("root");
      arrivals.request(List.of(second));

      assertThatIOException()
          .isThrownBy(() -> arrivals.take(second))
          .withMessageContaining("belongs to root");
    }
  }

  private FileChannel openIfOwned(Path file, String user) throws IOException {
    if (!user.equals(owner.get())) {
      throw new IOException(file + " belongs to " + owner);
    }
    return FileChannel.open(file);
  }
}
