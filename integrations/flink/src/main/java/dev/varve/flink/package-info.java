/**
 * Varve as Flink's state backend. Name {@link dev.varve.flink.VarveStateBackendFactory} as {@code
 * state.backend.type}.
 */
@NullMarked
package dev.varve.flink;

import org.jspecify.annotations.NullMarked;
