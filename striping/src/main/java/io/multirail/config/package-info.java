/** The settings: their names, their syntax and the files that hold them. */
package io.multirail.config;
