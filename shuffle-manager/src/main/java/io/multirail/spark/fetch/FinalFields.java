package io.multirail.spark.fetch;

import java.lang.reflect.Field;

/** The one place that writes a final field of Spark's. From Java 26 on, a JVM can refuse that. */
public final class FinalFields {
  private FinalFields() {}

  public static void set(Field field, Object owner, Object value) throws IllegalAccessException {
    field.set(owner, value);
  }
}
