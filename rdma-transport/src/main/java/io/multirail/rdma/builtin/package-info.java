/** The project's own JNI binding. */
package io.multirail.rdma.builtin;
