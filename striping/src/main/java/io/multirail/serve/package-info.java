/** The serving half: admits connections, leases blocks and reads them off the event loops. */
package io.multirail.serve;
