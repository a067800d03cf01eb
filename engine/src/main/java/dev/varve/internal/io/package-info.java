/** File names, headers, checksums, encodings and descriptors: what every kind of file shares. */
@NullMarked
package dev.varve.internal.io;

import org.jspecify.annotations.NullMarked;
