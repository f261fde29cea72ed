/** Holds only the one class that stored event logs name. */
package io.multirail.spark.internal;
