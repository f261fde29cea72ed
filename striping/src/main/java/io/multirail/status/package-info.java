/** What an engine tells of itself at one moment. */
package io.multirail.status;
