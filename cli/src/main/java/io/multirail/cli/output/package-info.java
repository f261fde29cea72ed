/** Tables and JSON. */
package io.multirail.cli.output;
