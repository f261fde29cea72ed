/** {@code advise}: what more bandwidth would save, by event logs. */
package io.multirail.cli.advise;
