/** {@code snapshot}: saves a host's description. */
package io.multirail.cli.snapshot;
