/** The frames and advertisements that docs/dev/protocol.md describes. */
package io.multirail.wire;
