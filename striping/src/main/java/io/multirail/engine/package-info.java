/** Joins both halves into the {@link io.multirail.engine.Engine} that an adapter starts. */
package io.multirail.engine;
