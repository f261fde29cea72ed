/** Reads the records of an event log back, for the history server. */
package io.multirail.spark.history;
