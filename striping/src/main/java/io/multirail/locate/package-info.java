/** Finds a node service's rails from its host and stock port. */
package io.multirail.locate;
