/** Where the rails enter Spark: one object in place of its block clients. */
package io.multirail.spark.seam;
