/** A byte stream over sends and receives, paced by credits. */
package io.multirail.rdma.stream;
