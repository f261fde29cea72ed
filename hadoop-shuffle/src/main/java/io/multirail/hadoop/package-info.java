/** MapReduce's shuffle: the reducer's plugin and the NodeManager's handler. */
package io.multirail.hadoop;
