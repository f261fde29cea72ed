/** {@code import-mca}: Open MPI's parameters as settings. */
package io.multirail.cli.mca;
