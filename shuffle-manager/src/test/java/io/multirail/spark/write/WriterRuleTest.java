package io.multirail.spark.write;

import static org.assertj.core.api.Assertions.assertThat;

import io.multirail.config.WriterKind;
import io.multirail.spark.report.WriterChoice;
import org.apache.spark.SparkConf;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class WriterRuleTest {
  @ParameterizedTest
  @CsvSource({
    "4.1.4, spark.io.encryption.enabled, ' TRUE ', ENCRYPTED",
    "4.1.4, spark.io.compression.codec, zstd, OTHER_CODEC",
    "4.1.4, spark.shuffle.sort.io.plugin.class, org.example.Remote, OTHER_STORAGE",
    "4.4.0, spark.app.name, any, UNTESTED_SPARK",
    "3.4.4, spark.app.name, any, UNTESTED_SPARK",
    "3.5.1-vendor-2, spark.app.name, any, UNTESTED_SPARK"
  })
  void whatItDoesNotHandleGoesToSparksWriter(
      String version, String key, String value, WriterChoice expected) {
    WriterRule rule =
        new WriterRule(WriterKind.LEAN, new SparkConf(false).set(key, value), version);

    assertThat(rule.choose(null)).isEqualTo(expected);
  }
}
