/** The Rails tab, with its JSON and its Prometheus text. */
package io.multirail.spark.ui;
