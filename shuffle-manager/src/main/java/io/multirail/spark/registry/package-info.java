/** The driver's register of the executors' rails. */
package io.multirail.spark.registry;
