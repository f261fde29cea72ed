/** Decides which transfer an application gets, and starts the rails in each process. */
package io.multirail.spark.install;
