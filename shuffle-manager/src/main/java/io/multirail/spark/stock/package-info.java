/** What the settings of Spark's own transport mean here. Needs no Spark core. */
package io.multirail.spark.stock;
