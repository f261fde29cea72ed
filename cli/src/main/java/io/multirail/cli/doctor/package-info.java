/** {@code doctor}: checks of this host and of its paths. */
package io.multirail.cli.doctor;
