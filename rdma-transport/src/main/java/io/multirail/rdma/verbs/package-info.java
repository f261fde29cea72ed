/** What the transport needs of a verbs binding. */
package io.multirail.rdma.verbs;
