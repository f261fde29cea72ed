/** One dialled connection: its handshake, its requests and their replies. */
package io.multirail.fetch.connection;
