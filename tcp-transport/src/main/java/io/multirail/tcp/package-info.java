/** TCP rails on Netty, in clear or under TLS. */
package io.multirail.tcp;
