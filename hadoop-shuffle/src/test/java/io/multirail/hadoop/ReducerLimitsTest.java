package io.multirail.hadoop;

import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.config.Settings;
import java.util.Map;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReducerLimitsTest {
  private final JobConf conf = new JobConf(false);

  @ParameterizedTest
  @CsvSource({"9,5,5", "5,9,5", "0,9,9", "9,0,9", "0,0,2147483647"})
  void aSilentHostGetsTheShorterOfHadoopsTimeouts(int connect, int read, long millis) {
    conf.setInt(MRJobConfig.SHUFFLE_CONNECT_TIMEOUT, connect);
    conf.setInt(MRJobConfig.SHUFFLE_READ_TIMEOUT, read);

    assertThat(HadoopSettings.peerTimeout(conf)).hasMillis(millis);
  }

  @ParameterizedTest
  @CsvSource({"1024,820,102,25.5", "16384,8192,4096,256", "1024,2048,16,16"})
  void directMemoryFitsTheContainerAndHoldsTheReadAhead(
      int containerMib, long heapMib, long directMib, double readAheadMib) {
    conf.setInt(MRJobConfig.REDUCE_MEMORY_MB, containerMib);
    ReducerMemory memory = new ReducerMemory(conf, Settings.of(Map.of()), heapMib << 20);

    assertThat(memory.directBytes()).isEqualTo(directMib << 20);
    assertThat(memory.readAheadBytes()).isEqualTo((long) (readAheadMib * (1 << 20)));
  }
}
