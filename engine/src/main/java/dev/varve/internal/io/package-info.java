/**
 * What every kind of file shares: names, headers, checksums, encodings, records and descriptors.
 */
@NullMarked
package dev.varve.internal.io;

import org.jspecify.annotations.NullMarked;
