/** What an executor needs from the driver to start on a stage, in one round trip for three. */
package io.multirail.spark.briefing;
