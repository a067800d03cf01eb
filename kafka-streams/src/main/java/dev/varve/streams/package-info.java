/** State stores for Kafka Streams. Start at {@link dev.varve.streams.VarveDslStoreSuppliers}. */
@NullMarked
package dev.varve.streams;

import org.jspecify.annotations.NullMarked;
