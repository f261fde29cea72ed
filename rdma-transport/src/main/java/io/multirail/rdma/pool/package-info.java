/** Pinned memory, and its budget. */
package io.multirail.rdma.pool;
