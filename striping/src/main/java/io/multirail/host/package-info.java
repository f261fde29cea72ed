/** What a host has: its NICs, cards, routes and limits, as the kernel tells them. */
package io.multirail.host;
