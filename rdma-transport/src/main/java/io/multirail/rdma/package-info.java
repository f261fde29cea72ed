/** RDMA rails: their threads, listeners and connections. */
package io.multirail.rdma;
