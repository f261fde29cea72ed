/** Finds, probes, measures and compares peers. */
package io.multirail.cli.peers;
