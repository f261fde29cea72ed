/** The rails beside a shuffle service, and the way to them. */
package io.multirail.spark.service;
