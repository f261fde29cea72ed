/** What executors report, and the sums of that. */
package io.multirail.spark.report;
