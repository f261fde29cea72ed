/** Writes a map task's output in Spark's own format, with less work than Spark's writers do. */
package io.multirail.spark.write;
