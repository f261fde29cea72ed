/** What a caller of a fetch sees: its session, its listener and its blocks. */
package io.multirail.block;
