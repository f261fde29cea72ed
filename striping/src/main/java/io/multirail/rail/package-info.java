/** Values: a rail, a pair of rails, and the cause of whatever becomes of them. */
package io.multirail.rail;
