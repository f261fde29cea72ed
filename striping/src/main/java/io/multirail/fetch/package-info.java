/** The fetching half: sessions, deadlines, and the dispatch of each peer. */
package io.multirail.fetch;
