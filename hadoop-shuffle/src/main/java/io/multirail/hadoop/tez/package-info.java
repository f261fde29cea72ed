/** Tez's shuffle: answers its fetchers' HTTP requests from the rails. */
package io.multirail.hadoop.tez;
