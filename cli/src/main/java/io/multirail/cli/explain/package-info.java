/** {@code explain}: the paths between two saved hosts. */
package io.multirail.cli.explain;
