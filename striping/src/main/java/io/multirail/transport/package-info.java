/** The streams that the TCP and RDMA modules give to the engine. */
package io.multirail.transport;
