/**
 * Migration and replication. The sender offers a block under a token, and the receiver fetches it,
 * so an upload has the slices, failover, limits and security of any fetch.
 */
package io.multirail.spark.upload;
