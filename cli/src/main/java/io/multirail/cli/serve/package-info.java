/** {@code serve}: test data for the other commands. */
package io.multirail.cli.serve;
