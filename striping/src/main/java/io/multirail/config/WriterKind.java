package io.multirail.config;

/** Who writes the map outputs of a Spark job. */
public enum WriterKind {
  LEAN,
  SPARK
}
