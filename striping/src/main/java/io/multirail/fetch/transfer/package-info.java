/** Batches of blocks and their slices. Nothing here knows of paths. */
package io.multirail.fetch.transfer;
