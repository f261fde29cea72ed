/** {@code selftest}: transfers whose every byte is checked. */
package io.multirail.cli.selftest;
