/** Finds an executor's blocks for its peers. */
package io.multirail.spark.serve;
