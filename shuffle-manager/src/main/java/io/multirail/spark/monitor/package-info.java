/** The driver's incidents, warnings and event-log records. */
package io.multirail.spark.monitor;
