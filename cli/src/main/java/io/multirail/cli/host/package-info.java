/** The host and the settings that a command looks at, and the test data that it serves. */
package io.multirail.cli.host;
