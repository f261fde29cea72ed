/** The classes that users name in a setting or a command. */
package io.multirail.spark;
