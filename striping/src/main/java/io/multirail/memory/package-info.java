/** Where bytes are held: budgeted pages, spill files and bounded maps. */
package io.multirail.memory;
