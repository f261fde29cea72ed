/** Decodes SQL's rows inside Spark's own shuffle reader. */
package io.multirail.spark.read;
