/** Follows the host and the settings, and opens and closes rails to match. */
package io.multirail.live;
