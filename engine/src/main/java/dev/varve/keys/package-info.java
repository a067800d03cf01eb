/**
 * Keys made of typed fields, whose bytes sort as the fields do. {@link dev.varve.keys.KeyBuilder}
 * writes them and {@link dev.varve.keys.KeyReader} reads them.
 *
 * <h2>Format</h2>
 *
 * <p>A key is its fields in a row, with nothing that names their types or directions. Numbers are
 * big-endian. A descending field is the ascending one with every bit inverted. The format never
 * changes.
 *
 * <table>
 * <caption>Ascending fields</caption>
 * <tr><th>Type<th>Length<th>Bytes
 * <tr><td>{@code boolean}<td>1<td>{@code 00} for false, {@code 01} for true
 * <tr><td>{@code int}<td>4<td>two's complement with the sign bit inverted
 * <tr><td>{@code long}<td>8<td>two's complement with the sign bit inverted
 * <tr><td>{@code double}<td>8<td>{@link java.lang.Double#doubleToLongBits}, with every bit inverted
 *     if the sign bit is set, else with only that one
 * <tr><td>{@code byte[]}<td>2 or more<td>the bytes with each {@code 00} as {@code 00 ff}, then
 *     {@code 00 01}
 * <tr><td>{@code String}<td>2 or more<td>its UTF-8 as a {@code byte[]} field
 * <tr><td>{@code Instant}<td>12<td>the epoch second as a {@code long} field, then the nanosecond of
 *     that second as 4 unsigned bytes
 * <tr><td>{@code UUID}<td>16<td>the most significant half, then the least
 * </table>
 *
 * <p>Each value has one encoding, and none is the start of another of the same type and direction.
 * So among keys with the same kinds of fields, those that start with the bytes of some leading
 * fields are exactly those that have these fields.
 */
@NullMarked
package dev.varve.keys;

import org.jspecify.annotations.NullMarked;
