/** {@code rails}: what becomes of each port. */
package io.multirail.cli.rails;
