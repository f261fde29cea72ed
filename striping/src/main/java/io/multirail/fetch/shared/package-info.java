/** What the parts of a fetcher share: two contexts, the lock, credit and budgets. */
package io.multirail.fetch.shared;
