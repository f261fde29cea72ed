/** Which path gets the next request, and how large that is. */
package io.multirail.fetch.schedule;
