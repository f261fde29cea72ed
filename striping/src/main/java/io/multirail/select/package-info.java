/** Which ports become rails and which pairs of them carry data, and why. */
package io.multirail.select;
