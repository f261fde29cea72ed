package io.multirail.spark.report;

/** Which writer a map task got, and why. */
public enum WriterChoice {
  LEAN_ROWS("Lean writer: SQL's rows"),
  LEAN_RECORDS("Lean writer: the serializer can relocate records"),
  TURNED_OFF("Spark's writer: spark.shuffle.multirail.writer=spark"),
  UNTESTED_SPARK("Spark's writer: the lean one is not tested on this release of Spark"),
  ENCRYPTED("Spark's writer: spark.io.encryption is on"),
  OTHER_CODEC("Spark's writer: spark.io.compression.codec is not lz4"),
  OTHER_STORAGE("Spark's writer: spark.shuffle.sort.io.plugin.class is set"),
  COMBINES("Spark's writer: the map side combines records"),
  OTHER_SERIALIZER("Spark's writer: the serializer cannot relocate records, as Kryo can");

  private final String words;

  WriterChoice(String words) {
    this.words = words;
  }

  public boolean isLean() {
    return this == LEAN_ROWS || this == LEAN_RECORDS;
  }

  @Override
  public String toString() {
    return words;
  }
}
