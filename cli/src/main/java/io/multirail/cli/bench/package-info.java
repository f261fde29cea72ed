/** {@code bench}: what the paths to peers carry. */
package io.multirail.cli.bench;
