package io.multirail.spark.read;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URL;
import java.net.URLClassLoader;
import org.apache.commons.lang3.SerializationUtils;
import org.apache.spark.SparkConf;
import org.apache.spark.serializer.KryoSerializer;
import org.apache.spark.serializer.Serializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SharedKryoTest {
  private final SharedKryo shared = new SharedKryo();

  @Test
  void laterTasksGetTheFirstOnesCopy() throws Exception {
    Serializer first = copy("spark.kryo.classesToRegister", "java.util.UUID");

    assertThat(shared.twinOf(first)).isSameAs(first);
    assertThat(shared.twinOf(copy("spark.kryo.classesToRegister", "java.util.UUID")))
        .isSameAs(first);
  }

  @ParameterizedTest
  @CsvSource({
    "spark.kryo.classesToRegister, java.util.UUID",
    "spark.kryo.registrator, some.Registrator",
    "spark.kryo.registrationRequired, true",
    "spark.kryo.referenceTracking, false",
    "spark.kryo.unsafe, true",
    "spark.kryoserializer.buffer.max, 1g",
    "avro.schema.7, {}"
  })
  void otherSettingsKeepTheirOwn(String key, String value) throws Exception {
    shared.twinOf(copy("spark.kryo.unsafe", "false"));
    Serializer other = copy(key, value);

    assertThat(shared.twinOf(other)).isSameAs(other);
  }

  @Test
  void anotherSessionsClassesKeepTheirOwn() throws Exception {
    shared.twinOf(copy("a", "b"));
    Serializer other = copy("a", "b");
    ClassLoader usual = Thread.currentThread().getContextClassLoader();
    try (URLClassLoader session = new URLClassLoader(new URL[0], usual)) {
      Thread.currentThread().setContextClassLoader(session);
      assertThat(shared.twinOf(other)).isSameAs(other);
    } finally {
      Thread.currentThread().setContextClassLoader(usual);
    }
  }

  private static Serializer copy(String key, String value) {
    return SerializationUtils.clone(
        new KryoSerializer(new SparkConf(false).set("spark.kryo.unsafe", "false").set(key, value)));
  }
}
