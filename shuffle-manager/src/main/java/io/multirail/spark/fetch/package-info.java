/** Takes Spark's fetches, and hands back what the rails cannot bring. */
package io.multirail.spark.fetch;
