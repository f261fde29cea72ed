/** The entry point of the command. Each subcommand has a package. */
package io.multirail.cli;
