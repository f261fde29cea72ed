/** The paths to one peer: dialling them, and judging whether each is good. */
package io.multirail.fetch.path;
