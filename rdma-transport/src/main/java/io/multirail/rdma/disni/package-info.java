/** The binding over DiSNI. */
package io.multirail.rdma.disni;
