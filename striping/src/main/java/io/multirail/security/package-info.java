/** Who a process is, how it proves that, and whether its wires are encrypted. */
package io.multirail.security;
