package dev.varve.testing;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Tag;

/**
 * Marks a test that opens thousands of tiny stores. It has no hot spot, so the optimising compiler
 * would take as much processor time as the test, and the build runs it without.
 */
@Tag("tiny-stores")
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
public @interface TinyStores {}
